"""The labelling screen: a script for Label Studio's page, and the middleware that serves and feeds it."""
