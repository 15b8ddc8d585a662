"""The main window, its menus, and the commands behind them."""
