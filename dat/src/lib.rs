//! Reads, writes and checks compiled QuakeC.
