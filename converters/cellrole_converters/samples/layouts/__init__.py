"""Generated sheets of many layouts, for training. They are labelled as the annotator's guide asks."""
