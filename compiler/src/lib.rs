//! A QuakeC compiler.
