//! Shapes, byte strides, slices, broadcasting and view algebra for strided arrays.
