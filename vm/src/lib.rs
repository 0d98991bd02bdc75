//! A QuakeC virtual machine that links addons into compiled mods.
