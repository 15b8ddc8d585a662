"""The steps of the self-test that only a packaged app takes."""

import sys

from bvdesk.core import assets
from bvdesk.gui import self_test


def test_a_packaged_app_shows_qts_licence_and_has_its_kernels(window, tmp_path, monkeypatch):
    licences = tmp_path / "licences"
    for library, text in {"numpy": "BSD", "PySide6_Essentials": "GNU LESSER GENERAL PUBLIC LICENSE"}.items():
        (licences / library).mkdir(parents=True)
        (licences / library / "LICENSE").write_text(text)
    (licences / "README.txt").write_text("An overview")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(assets, "_PACKAGE", tmp_path / "bvdesk")
    monkeypatch.setattr(self_test, "SHIPPED_KERNELS", tmp_path)
    monkeypatch.setattr(self_test, "has_compiled", lambda: False)
    steps = list(self_test._Tour(window, tmp_path).package())
    assert steps == ["the icon", "the glossary", "Qt's licence", "the kernels came compiled"]
