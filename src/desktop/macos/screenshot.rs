//! Capturing with ScreenCaptureKit, which answers on queues of its own.

use std::fmt::Display;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use block2::RcBlock;
use core_graphics::base::{kCGBitmapByteOrder32Little, kCGImageAlphaNoneSkipFirst};
use core_graphics::color_space::CGColorSpace;
use core_graphics::context::CGContext;
use core_graphics::display::CGDisplay;
use core_graphics::geometry::{CGPoint, CGRect, CGSize};
use core_graphics::image::{CGImage, CGImageRef};
use foreign_types::ForeignTypeRef;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::{AnyClass, NSObjectProtocol};
use objc2::{AnyThread, sel};
use objc2_foundation::NSError;
use objc2_screen_capture_kit::{SCContentFilter, SCScreenshotManager, SCShareableContent, SCStreamConfiguration};

use crate::desktop::mac_rules::routes::{Attempt, Miss, Route};
use crate::desktop::{Window, WindowId};
use crate::system::frame::Frame;
use crate::system::geometry::Rect;

const DEADLINE: Duration = Duration::from_secs(2);
/// A display's scale can change under a window that keeps its bounds.
const TARGET_GOOD_FOR: Duration = Duration::from_secs(30);

/// Finding a window takes far longer than capturing it, so those found are kept.
pub struct Screenshots(Vec<Target>);

impl Screenshots {
    /// The class came with macOS 14.
    pub fn if_available() -> Option<Self> {
        AnyClass::get(c"SCScreenshotManager").map(|_| Self(Vec::new()))
    }
}

impl Route for Screenshots {
    fn capture(&mut self, window: &Window) -> Attempt<Frame> {
        self.0.retain(|target| target.found.elapsed() < TARGET_GOOD_FOR);
        let kept = self.0.iter().position(|target| target.id == window.id).map(|index| self.0.swap_remove(index));
        autoreleasepool(|_| {
            let target = match kept {
                Some(target) if target.bounds == window.bounds => target,
                _ => Target::find(window.id, window.bounds)?,
            };
            let frame = target.capture()?;
            self.0.push(target);
            Ok(frame)
        })
    }
}

struct Target {
    id: WindowId,
    bounds: Rect,
    found: Instant,
    filter: Retained<SCContentFilter>,
    configuration: Retained<SCStreamConfiguration>,
}

// SAFETY: neither object is tied to a thread, and neither is changed once the target is made.
unsafe impl Send for Target {}

impl Target {
    fn find(id: WindowId, bounds: Rect) -> Attempt<Self> {
        // The framework aborts in a process that has not yet connected to the window server.
        let _ = CGDisplay::main();
        let (sender, answer) = sync_channel(1);
        let handler = RcBlock::new(move |content: *mut SCShareableContent, _: *mut NSError| {
            // SAFETY: it is null, or valid until the handler returns.
            let content = unsafe { content.as_ref() };
            let target = content.and_then(|content| Self::among(content, id, bounds));
            // Nobody listens after the deadline.
            let _ = sender.try_send(target.ok_or_else(|| nothing("the system does not offer the window")));
        });
        // SAFETY: the framework copies the handler, which may run on any thread.
        unsafe {
            SCShareableContent::getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler(
                true, false, &handler,
            );
        }
        wait(&answer)
    }

    fn among(content: &SCShareableContent, id: WindowId, bounds: Rect) -> Option<Self> {
        // SAFETY: these take and give plain values and live objects. All but the one that is asked
        // about exist wherever `SCScreenshotManager` does.
        unsafe {
            let window = content.windows().to_vec().into_iter().find(|window| window.windowID() == id)?;
            let filter = SCContentFilter::initWithDesktopIndependentWindow(SCContentFilter::alloc(), &window);
            let (size, scale) = (filter.contentRect().size, f64::from(filter.pointPixelScale()));
            let configuration = SCStreamConfiguration::new();
            configuration.setWidth((size.width * scale).round() as usize);
            configuration.setHeight((size.height * scale).round() as usize);
            configuration.setShowsCursor(false);
            // The picture must be of the window's bounds exactly, or clicks would be misplaced.
            configuration.setIgnoreShadowsSingleWindow(true);
            configuration.setIgnoreGlobalClipSingleWindow(true);
            if configuration.respondsToSelector(sel!(setIncludeChildWindows:)) {
                configuration.setIncludeChildWindows(false);
            }
            Some(Self { id, bounds, found: Instant::now(), filter, configuration })
        }
    }

    fn capture(&self) -> Attempt<Frame> {
        let (sender, answer) = sync_channel(1);
        let handler = RcBlock::new(move |image: *mut objc2_core_graphics::CGImage, _: *mut NSError| {
            let frame = if image.is_null() {
                Err(nothing("the system gave no picture"))
            } else {
                // SAFETY: both crates' types stand for the same C type, and it is valid until the handler returns.
                let image: CGImage = unsafe { CGImageRef::from_ptr(image.cast()) }.to_owned();
                pixels(&image)
            };
            let _ = sender.try_send(frame);
        });
        // SAFETY: the framework copies the handler, which may run on any thread.
        unsafe {
            SCScreenshotManager::captureImageWithFilter_configuration_completionHandler(
                &self.filter,
                &self.configuration,
                Some(&handler),
            );
        }
        wait(&answer)
    }
}

fn wait<T>(answer: &Receiver<Attempt<T>>) -> Attempt<T> {
    answer.recv_timeout(DEADLINE).map_err(|_| Miss::Hung)?
}

fn pixels(image: &CGImage) -> Attempt<Frame> {
    let (width, height) = (image.width(), image.height());
    if width < 2 || height < 2 {
        return Err(nothing("the system gave an empty picture"));
    }
    // Drawing it into a bitmap of ours fixes the byte order and depth, whatever the display's are.
    let format = kCGImageAlphaNoneSkipFirst | kCGBitmapByteOrder32Little;
    let mut bitmap =
        CGContext::create_bitmap_context(None, width, height, 8, width * 4, &CGColorSpace::create_device_rgb(), format);
    bitmap.draw_image(CGRect::new(&CGPoint::new(0.0, 0.0), &CGSize::new(width as f64, height as f64)), image);
    let stride = bitmap.bytes_per_row();
    Frame::from_bgra(width, height, stride, bitmap.data()).map_err(nothing)
}

pub fn nothing(reason: impl Display) -> Miss {
    Miss::Nothing(reason.to_string())
}
