"""The review page. Workers cut each sheet down to an excerpt, and the page's script draws those that are on screen."""
