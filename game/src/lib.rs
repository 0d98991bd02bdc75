//! The Quake server's side of QuakeC: builtins, entry points and console.
