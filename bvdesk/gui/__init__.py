"""The window: thin Qt views of the state that `bvdesk.controllers` holds.

`app` starts it, and `window` is the main window with its menus. `explore`, `draw` and `present` are its three uses. `canvas`
paints charts, and `dialogs` and `widgets` serve them all. `event_loop` gives the controllers their timers and thread pool,
`gil` keeps workers out of the window's way, and `first_paint` orders the launch.
"""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide wraps `import`, and reads the source of every later module in search of `from __feature__`, which bvdesk does not
# use. That would take an eighth of the launch.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
