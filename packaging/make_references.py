"""Build resources/digits/references.npz, the recogniser's references, from the shipped digits and the prototypes."""

import re
import tomllib

import numpy as np
from scipy.interpolate import CubicSpline

from bvdesk.core.assets import RESOURCES
from bvdesk.data.digits.bitmap import SIDE
from bvdesk.data.digits.collection import shipped
from bvdesk.data.digits.paths import inked, redrawn, traced
from bvdesk.data.digits.skeleton import enlarged, skeleton

DRAWINGS = 50  # of each prototype


def strokes_of(prototype, random):
    """One drawing of a prototype, with its points shaken."""
    chosen = re.sub(r"\{([^}]*)\}", lambda options: random.choice(options[1].split("/")), prototype)
    strokes = []
    for stroke in chosen.split("|"):
        shift, curves = random.normal(0, 2.5, 2), []
        for piece in stroke.split(";"):
            points = np.array([point.split(",") for point in piece.split()], float)
            points += shift + random.normal(0, 2, points.shape)
            if curves:
                points = np.vstack([curves[-1][-1], points])
            along = np.concatenate([[0], np.sqrt(np.hypot(*np.diff(points, axis=0).T)).cumsum()])
            curves.append(CubicSpline(along, points, bc_type="natural")(np.linspace(0, along[-1], 12 * len(points))))
        strokes.append(np.vstack(curves))
    return strokes


def distorted(strokes, random):
    """Bent a little, stretched, slanted and turned."""
    centre = np.concatenate(strokes).mean(axis=0)
    bend, angle = random.normal(0, 0.07, (3, 2)), random.normal(0, 0.12)
    linear = np.array([[np.exp(random.normal(0.05, 0.2)), random.normal(-0.1, 0.15)], [0, 1]])
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) @ linear
    found = []
    for stroke in strokes:
        x, y = ((stroke - centre) / 50).T
        found.append((np.column_stack([x, y]) + np.column_stack([x * x, 2 * x * y, y * y]) @ bend) @ linear.T)
    return found


def main():
    digits, random = shipped(), np.random.default_rng(0)
    scans = list(digits.images.reshape(-1, SIDE, SIDE))
    paths, labels = [redrawn(skeleton(enlarged(scan))) for scan in scans], digits.labels.tolist()
    for digit, prototypes in tomllib.loads((RESOURCES / "digits" / "prototypes.toml").read_text()).items():
        for prototype in prototypes * DRAWINGS:
            points = traced(distorted(strokes_of(prototype, random), random))
            paths.append(redrawn(points))
            scans.append(inked(points, random.uniform(0.1, 0.2)))
            labels.append(int(digit))
    bits = {
        name: np.packbits(np.reshape(images, (len(labels), -1)), axis=1)
        for name, images in {"paths": paths, "scans": scans}.items()
    }
    np.savez_compressed(RESOURCES / "digits" / "references.npz", labels=np.array(labels, np.uint8), **bits)


if __name__ == "__main__":
    main()
