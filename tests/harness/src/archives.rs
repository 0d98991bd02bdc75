//! Makes paks and pk3s.

use std::io::{Cursor, Write};

/// A pak with these names and texts.
pub fn pak(entries: &[(&str, &str)]) -> Vec<u8> {
    let (mut data, mut directory) = (Vec::new(), Vec::new());
    for (name, text) in entries {
        directory.extend(name.bytes().chain([0; 56]).take(56));
        directory.extend([12 + data.len(), text.len()].map(|n| (n as u32).to_le_bytes()).concat());
        data.extend(text.bytes());
    }
    let span = [12 + data.len(), directory.len()].map(|n| (n as u32).to_le_bytes()).concat();
    [b"PACK".to_vec(), span, data, directory].concat()
}

/// A pk3 with these names and texts.
pub fn pk3(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
