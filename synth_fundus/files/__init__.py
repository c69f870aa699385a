"""Reading photographs and masks, and writing files safely. `benchmarks_seg` uses this package too."""
