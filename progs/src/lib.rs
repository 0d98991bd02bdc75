//! The mod, addons and headers that come with multiprogs.
