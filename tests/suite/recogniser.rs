//! Our layout of the network, against a general runtime that runs the graph in the file as it is.

use image::GrayImage;
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;
use understudy::internal::sim::font::Font;
use understudy::internal::vision::download;
use understudy::internal::vision::recognise::{HEIGHT, Recogniser, WIDTH_STEP};

fn drawn(font: &Font, text: &str) -> GrayImage {
    let (size, baseline, mut left) = (36, 37, 8.0);
    let width = (font.width(text, size) as u32 + 16).next_multiple_of(WIDTH_STEP);
    let mut line = GrayImage::from_pixel(width, HEIGHT, [255].into());
    for character in text.chars() {
        font.draw(character, size, left, baseline, |x, y, ink| {
            if let Some(pixel) = line.get_pixel_mut_checked(x as u32, y as u32) {
                pixel[0] = pixel[0].saturating_sub((ink * 255.0) as u8);
            }
        });
        left += font.advance(character, size);
    }
    line
}

/// Each character with the best score of its steps.
fn by_the_graph(model: &rten::Model, line: &GrayImage) -> Vec<(char, f32)> {
    let listed = model.metadata().get("character").unwrap().lines().map(|line| line.chars().next().unwrap_or(' '));
    let alphabet: Vec<char> = ['\0'].into_iter().chain(listed).chain([' ']).collect();
    let plane: Vec<f32> = line.iter().map(|value| f32::from(*value) / 127.5 - 1.0).collect();
    let input = NdTensor::from_data([1, 3, HEIGHT as usize, line.width() as usize], plane.repeat(3));
    let scores: NdTensor<f32, 3> = model.run_one(input.into(), None).unwrap().try_into().unwrap();
    let best = |step: &[f32]| alphabet.iter().copied().zip(step.iter().copied()).max_by(|a, b| a.1.total_cmp(&b.1));
    let steps: Vec<(char, f32)> = scores.to_vec().chunks(alphabet.len()).filter_map(best).collect();
    let runs = steps.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0 != '\0');
    runs.map(|run| (run[0].0, run.iter().map(|step| step.1).fold(0.0, f32::max))).collect()
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn the_network_reads_as_the_published_graph_does() {
    let path = download::find(None).unwrap();
    let (ours, theirs) = (Recogniser::load(&path).unwrap(), rten::Model::load_file(&path).unwrap());
    let font = Font::find().unwrap();
    let usual = ["好", "周六下午三点在公司楼下见", "See you at the station", "订单20261224，退款35.50元"];
    // Rounded weights move the network more where it is unsure.
    let rare = ["嚯嚯嚯", "饕餮和耄耋"];
    for (text, tolerance) in usual.map(|text| (text, 0.05)).into_iter().chain(rare.map(|text| (text, 0.1))) {
        let line = drawn(&font, text);
        let letters = |glyphs: Vec<(char, f32)>| glyphs.into_iter().filter(|glyph| glyph.0.is_alphanumeric());
        let expected: Vec<_> = letters(by_the_graph(&theirs, &line)).collect();
        assert!(expected.iter().map(|glyph| glyph.0).eq(text.chars().filter(|letter| letter.is_alphanumeric())));
        let glyphs = ours.read(&line).unwrap().glyphs;
        let read: Vec<_> = letters(glyphs.iter().map(|glyph| (glyph.character, glyph.confidence)).collect()).collect();
        let agree = |(a, b): (&(char, f32), &(char, f32))| a.0 == b.0 && (a.1 - b.1).abs() < tolerance;
        assert!(read.len() == expected.len() && read.iter().zip(&expected).all(agree), "{read:?}, not {expected:?}");
    }
}
