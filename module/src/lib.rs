//! The multiprogs game module for mvdsv and ioquake3, and its C API.
