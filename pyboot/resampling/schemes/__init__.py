"""Which rows each replicate uses. A scheme only supplies indices, in the order R draws them."""
