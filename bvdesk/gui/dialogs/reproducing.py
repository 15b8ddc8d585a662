from bvdesk.gui.dialogs.reproduction import ReproductionDialog as Reproducing  # noqa  # FORWARD
