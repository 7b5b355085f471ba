"""What runs inside Label Studio's own interpreter: the patches, and the labelling screen."""
