package kernel

func supported() []*kernels { return []*kernels{&portable} }
