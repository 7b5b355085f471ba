// The Import dialog.
