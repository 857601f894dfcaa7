//! Capturing one window by its id, which works on any display and behind other windows.

use std::process::Command;

use core_graphics::base::{kCGBitmapByteOrder32Little, kCGImageAlphaNoneSkipFirst};
use core_graphics::color_space::CGColorSpace;
use core_graphics::context::CGContext;
use core_graphics::display::CGRectNull;
use core_graphics::geometry::{CGPoint, CGRect, CGSize};
use core_graphics::window::{
    create_image, kCGWindowImageBestResolution, kCGWindowImageBoundsIgnoreFraming, kCGWindowListOptionIncludingWindow,
};

use crate::desktop::{Fault, Result, WindowId};
use crate::system::frame::Frame;

pub fn window(id: WindowId) -> Result<Frame> {
    // The in-process call is deprecated and may one day give nothing; the tool uses its successor.
    in_process(id).map_or_else(|| with_screencapture(id), Ok)
}

fn in_process(id: WindowId) -> Option<Frame> {
    // SAFETY: a constant that Core Graphics exports. It asks for the window's own bounds.
    let whole_window = unsafe { CGRectNull };
    let image = create_image(
        whole_window,
        kCGWindowListOptionIncludingWindow,
        id,
        kCGWindowImageBoundsIgnoreFraming | kCGWindowImageBestResolution,
    )?;
    let (width, height) = (image.width(), image.height());
    if width < 2 || height < 2 {
        return None;
    }
    // Drawing it into a bitmap of ours fixes the byte order and depth, whatever the display's are.
    let format = kCGImageAlphaNoneSkipFirst | kCGBitmapByteOrder32Little;
    let mut bitmap =
        CGContext::create_bitmap_context(None, width, height, 8, width * 4, &CGColorSpace::create_device_rgb(), format);
    bitmap.draw_image(CGRect::new(&CGPoint::new(0.0, 0.0), &CGSize::new(width as f64, height as f64)), &image);
    let stride = bitmap.bytes_per_row();
    Frame::from_bgra(width, height, stride, bitmap.data()).ok()
}

fn with_screencapture(id: WindowId) -> Result<Frame> {
    const DOING: &str = "capture WeChat's window";
    // The picture goes with its private folder when this returns.
    let folder = tempfile::tempdir().map_err(|error| Fault::from(DOING, error))?;
    let file = folder.path().join("window.png");
    super::run_tool(
        Command::new("/usr/sbin/screencapture").args(["-x", "-o", "-t", "png", "-l", &id.to_string()]).arg(&file),
        DOING,
    )?;
    Frame::open(&file).map_err(|error| Fault::from(DOING, error))
}
