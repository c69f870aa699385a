"""What training needs beyond a network: patches, augmentation, the optimiser and the loop."""
