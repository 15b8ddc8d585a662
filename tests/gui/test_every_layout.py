"""Every preset and lesson step, in every layout: in the window, presented, as a slide, and as a figure for a paper."""

import pytest

from tests.gui.layouts import MEDIA, NAMES, faults_of, pictures_of, scenes_of


@pytest.mark.parametrize("name", NAMES)
def test_the_data_have_the_room_and_every_text_can_be_read(name, window):
    pictures = list(pictures_of(list(scenes_of(name, replicates=4)), window))
    assert {picture.medium for picture in pictures if picture.charts} == set(MEDIA)
    assert [f"{picture.title}, {picture.medium}: {fault}" for picture in pictures for fault in faults_of(picture)] == []
