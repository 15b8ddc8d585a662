"""Reading handwritten digits and whole numbers, from ink to an answer.

The steps, in order, with the module of each:

1. Read the input: pen strokes (`strokes`), or a scan or a photo (`pictures`). Strokes go straight to step 4.
2. Find how much darker than its background each pixel is, whatever the polarity and the light (`background`).
3. Erase rules and boxes (`printed_lines`), find the ink (`ink`), and leave out dirt and the border (`marks`).
4. Gather the marks that are left as a `Writing` (`segmentation`).
5. Group the marks into digits, from left to right (`numbers`). Steps 6 to 8 run for each group.
6. Normalise the group's `Drawing` to a 16 × 16 binary image (`drawing`) and a 24 × 24 gray portrait (`portraits`).
7. Measure its distance to the most similar labelled digits, and rank the ten digits (`comparison`). These references
   are shipped with bvdesk (`references`), or taught by the user (`taught`).
8. Accept the best digit, unless it is far from every reference, more like a letter, or unclear (`recogniser`).

From step 3 on, any step may give up with an `Objection`, which tells the user why there is no answer. In full:

    read_number(load_recogniser(), *segment_picture(read_picture(path))).text

The Draw tab adds `pad`, which reads its input by two distances, and `few_references`, which measures how they fare with
fewer references. docs/methods.md gives the method.

The words:

    picture     an image from the user: a scan, a photo or a screenshot
    background  what the ink lies on, such as a sheet and the desk around it
    mark        one pen stroke, or one connected piece of ink
    mark map    an image that has each mark's id, from 1, on its pixels, and 0 elsewhere
    writing     all the marks that a number must account for
    drawing     the marks of one digit
    reference   a labelled digit that drawings are compared with
    answer      the ten digits, ranked by one distance
    cost        a digit's weighted mean distance to its nearest references; the lowest wins
"""
