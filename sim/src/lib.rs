//! A Quake server with no network and no clock.
