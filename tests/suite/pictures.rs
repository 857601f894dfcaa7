//! Pictures that people send, as an agent gets them.

use std::io::Cursor;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use understudy::internal::domain::media::{MAX_BYTES, Unopened};
use understudy::internal::media::Picture;

const CORNERS: [[u8; 3]; 4] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]];

/// Red and green above, blue and white below, as in `fixtures/pictures`.
fn quarters(width: u32, height: u32) -> DynamicImage {
    let four = RgbImage::from_fn(2, 2, |x, y| Rgb(CORNERS[(y * 2 + x) as usize]));
    DynamicImage::from(four).resize_exact(width, height, image::imageops::FilterType::Nearest)
}

fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/pictures").join(name)).unwrap()
}

fn place_of(part: &[u8], bytes: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

/// Whatever comes of it, nothing else is left in the folder.
fn given(bytes: &[u8]) -> Result<RgbImage, Unopened> {
    let (theirs, ours) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (source, target) = (theirs.path().join("-o wrong name.txt"), ours.path().join("1.jpg"));
    std::fs::write(&source, bytes).unwrap();
    let outcome = Picture::open(&source, ours.path()).and_then(|picture| picture.save(&target));
    assert_eq!(ours.path().read_dir().unwrap().count(), usize::from(outcome.is_ok()));
    outcome?;
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let jpeg = std::fs::read(target).unwrap();
    assert!(jpeg.len() < 3_000_000 && place_of(b"Exif", &jpeg).or(place_of(b"SecretCam", &jpeg)).is_none());
    Ok(image::load_from_memory_with_format(&jpeg, ImageFormat::Jpeg).unwrap().into_rgb8())
}

#[track_caller]
fn assert_shows(bytes: &[u8], size: (u32, u32), corners: [[u8; 3]; 4]) {
    let image = given(bytes).unwrap();
    assert_eq!(image.dimensions(), size);
    let found = [(1, 1), (3, 1), (1, 3), (3, 3)].map(|(x, y)| image.get_pixel(size.0 * x / 4, size.1 * y / 4).0);
    let is_near = found.as_flattened().iter().zip(corners.as_flattened()).all(|(a, b)| a.abs_diff(*b) < 40);
    assert!(is_near, "{found:?} for {corners:?}");
}

#[test]
fn every_format_is_known_by_its_bytes_and_keeps_its_colours() {
    let image = quarters(96, 64);
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP] {
        assert_shows(&encoded(&image, format), (96, 64), CORNERS);
    }
    assert_shows(&encoded(&image.to_rgb16().into(), ImageFormat::Png), (96, 64), CORNERS);
    for name in ["cmyk.jpg", "progressive.jpg"] {
        assert_shows(&fixture(name), (96, 64), CORNERS);
    }
    let greys = [[54; 3], [182; 3], [18; 3], [255; 3]];
    assert_shows(&encoded(&image.to_luma8().into(), ImageFormat::Jpeg), (96, 64), greys);
    // A motion photo has its video behind the picture.
    assert_shows(&[encoded(&image, ImageFormat::Jpeg), vec![7; 5000]].concat(), (96, 64), CORNERS);
}

#[test]
fn what_is_transparent_lies_on_white() {
    let image = RgbaImage::from_fn(64, 64, |x, y| Rgba([0, 0, 0, [255, 128, 0, 0][(y / 32 * 2 + x / 32) as usize]]));
    let corners = [[0; 3], [127; 3], [255; 3], [255; 3]];
    for image in [DynamicImage::from(image.clone()), DynamicImage::from(image).to_luma_alpha16().into()] {
        assert_shows(&encoded(&image, ImageFormat::Png), (64, 64), corners);
    }
}

#[test]
fn each_of_the_eight_orientations_comes_upright_and_without_its_metadata() {
    let upright = quarters(96, 64);
    let (left, right) = (upright.rotate270(), upright.rotate90());
    let stored = [upright.clone(), upright.fliph(), upright.rotate180(), upright.flipv()];
    for (tag, image) in (1..).zip(stored.into_iter().chain([right.fliph(), left.clone(), left.fliph(), right])) {
        let exif = [&b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[tag], b"\0\0\0\0\0\0SecretCam"].concat();
        let mut bytes = Vec::new();
        let mut encoder = JpegEncoder::new(&mut bytes);
        encoder.set_exif_metadata(exif).unwrap();
        image.write_with_encoder(encoder).unwrap();
        assert_shows(&bytes, (96, 64), CORNERS);
    }
}

#[test]
#[ignore = "needs heif-convert or sips"]
fn heic_is_turned_once_although_it_says_so_twice() {
    let heic = fixture("turned.heic");
    assert!(place_of(b"irot", &heic).and(place_of(b"SecretCam", &heic)).is_some());
    assert_shows(&heic, (96, 64), CORNERS);
    assert_eq!(given(&heic[..heic.len() * 2 / 3]).err(), Some(Unopened::Damaged));
}

#[test]
fn a_large_picture_is_scaled_down_and_a_sliver_is_kept() {
    assert_shows(&encoded(&quarters(3136, 200), ImageFormat::Png), (1568, 100), CORNERS);
    assert_eq!(given(&encoded(&quarters(1, 9000), ImageFormat::Png)).unwrap().dimensions(), (1, 1568));
    assert_eq!(given(&encoded(&quarters(1, 1), ImageFormat::Jpeg)).unwrap().dimensions(), (1, 1));
}

/// `bytes` with a header that claims another size, which stands `offset` bytes after `mark`.
fn claiming(mut bytes: Vec<u8>, mark: &[u8], offset: usize, size: &[u8]) -> Vec<u8> {
    let start = place_of(mark, &bytes).unwrap() + offset;
    bytes[start..start + size.len()].copy_from_slice(size);
    bytes
}

#[test]
fn too_many_pixels_are_refused_by_the_header() {
    let small = |format| encoded(&quarters(96, 64), format);
    for bytes in [
        claiming(small(ImageFormat::Jpeg), b"\xFF\xC0", 5, &[0x40, 0, 0x40, 0]),
        claiming(fixture("turned.heic"), b"ispe", 8, &[0xFF; 8]),
        // These are within the limit for a camera's photo, but would have to be held whole.
        claiming(fixture("progressive.jpg"), b"\xFF\xC2", 5, &[0x18, 0, 0x18, 0]),
        claiming(small(ImageFormat::Gif), b"GIF", 6, &[0, 0x28, 0, 0x28]),
    ] {
        assert_eq!(given(&bytes).err(), Some(Unopened::TooManyPixels));
    }
}

#[test]
fn what_is_no_whole_picture_is_refused_with_its_cause() {
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP] {
        let whole = encoded(&quarters(96, 64), format);
        for length in [14, whole.len() * 3 / 4] {
            assert_eq!(given(&whole[..length]).err(), Some(Unopened::Damaged), "{format:?} cut to {length}");
        }
    }
    assert_eq!(given(b"").err(), Some(Unopened::Missing));
    assert_eq!(given(b"<svg/>").err(), Some(Unopened::UnknownFormat));
    assert_eq!(given(&crate::voices::tone_wav(1)).err(), Some(Unopened::UnknownFormat));

    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    assert!(std::process::Command::new("mkfifo").arg(path("pipe")).status().unwrap().success());
    std::fs::File::create(path("huge")).unwrap().set_len(MAX_BYTES + 1).unwrap();
    let causes = ["absent", "pipe", "", "huge"].map(|name| Picture::open(&path(name), folder.path()).err().unwrap());
    assert_eq!(causes, [Unopened::Missing, Unopened::UnknownFormat, Unopened::UnknownFormat, Unopened::TooManyBytes]);
}
