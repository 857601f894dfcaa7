//! The time and memory that large pictures take, and how soon one past the limit is refused. Arguments name other
//! files to try. Each is opened, saved and read in a process of its own; the memory is that of the largest process,
//! which may be the converter.
#![allow(clippy::unwrap_used)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use image::{DynamicImage, RgbImage, imageops};
use understudy::internal::media::Picture;

const FILE: &str = "UNDERSTUDY_BENCH_PICTURE";
const PEAK: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == 'darwin' else 1024)
print(f'    at most {peak / 1e6:.0f} MB')";

fn open(file: &Path) {
    let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
    let opened = Picture::open(file, folder.path());
    let opened = opened.and_then(|picture| picture.save(&folder.path().join("saved.jpg")).map(|()| picture));
    let taken = start.elapsed();
    match opened.map(|picture| picture.text(None).unwrap().chars().count()) {
        Ok(length) => println!("    saved in {taken:.2?}, {length} characters read in {:.2?}", start.elapsed() - taken),
        Err(cause) => println!("    refused as {cause} in {taken:.2?}"),
    }
}

/// Soft shapes under a sensor's grain, so that it compresses about as a photo does.
fn photo(width: u32, height: u32) -> DynamicImage {
    let mut random = fastrand::Rng::with_seed(1);
    let shapes = RgbImage::from_fn(24, 24, |_, _| [(); 3].map(|()| random.u8(20..220)).into());
    let mut tile = imageops::resize(&shapes, 1024, 1024, imageops::FilterType::Triangle);
    tile.iter_mut().for_each(|value| *value += random.u8(..6));
    let rows: Vec<Vec<u8>> = tile.chunks(1024 * 3).map(|row| row.repeat(width.div_ceil(1024) as usize)).collect();
    let rows: Vec<&[u8]> = rows.iter().cycle().take(height as usize).map(|row| &row[..width as usize * 3]).collect();
    RgbImage::from_raw(width, height, rows.concat()).unwrap().into()
}

fn samples(folder: &Path) -> Vec<PathBuf> {
    let sizes = [
        ("50-megapixels.jpg", 8192, 6144),
        ("50-megapixels.png", 8192, 6144),
        ("200-megapixels.jpg", 16320, 12240),
        ("256-megapixels.jpg", 16000, 16000),
    ];
    for (name, width, height) in sizes {
        let (photo, file) = (photo(width, height), folder.join(name));
        image::save_buffer(file, photo.as_bytes(), width, height, photo.color()).unwrap();
    }
    let heic = "50-megapixels.heic";
    let mut encoder = Command::new("heif-enc");
    encoder.args(["-p", "preset=ultrafast", "-o", heic, sizes[0].0]).current_dir(folder);
    assert!(encoder.status().unwrap().success());
    sizes.iter().map(|size| size.0).chain([heic]).map(|name| folder.join(name)).collect()
}

fn main() {
    if let Some(file) = std::env::var_os(FILE) {
        return open(file.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let named: Vec<PathBuf> = std::env::args().skip(1).map(PathBuf::from).filter(|path| path.is_file()).collect();
    for file in if named.is_empty() { samples(folder.path()) } else { named } {
        println!("{}, {:.1} MB:", file.file_name().unwrap().display(), file.metadata().unwrap().len() as f64 / 1e6);
        let mut child = Command::new("python3");
        assert!(child.args(["-c", PEAK]).args(std::env::args()).env(FILE, file).status().unwrap().success());
    }
}
