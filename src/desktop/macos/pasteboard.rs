//! The general pasteboard.

use objc2::rc::autoreleasepool;
use objc2::runtime::{NSObjectProtocol, ProtocolObject};
use objc2::sel;
use objc2_app_kit::{
    NSPasteboard, NSPasteboardAccessBehavior, NSPasteboardContentsOptions, NSPasteboardItem, NSPasteboardWriting,
};
use objc2_foundation::{NSArray, NSData, NSString};

use crate::desktop::mac_rules::clipboard::{Access, Board, Item, TEXT, Writing};

#[derive(Default)]
pub struct General;

impl Board for General {
    fn access(&self) -> Access {
        let behaviour = autoreleasepool(|_| {
            let board = NSPasteboard::generalPasteboard();
            // It came with macOS 15.4.
            board.respondsToSelector(sel!(accessBehavior)).then(|| board.accessBehavior())
        });
        match behaviour {
            Some(NSPasteboardAccessBehavior::AlwaysAllow) => Access::Allowed,
            Some(NSPasteboardAccessBehavior::Ask) => Access::Asks,
            Some(NSPasteboardAccessBehavior::AlwaysDeny) => Access::Denied,
            _ => Access::Unasked,
        }
    }

    fn items(&self) -> Option<Vec<Item>> {
        let forms = |item: &NSPasteboardItem| -> Item {
            let kinds = item.types().to_vec();
            kinds.iter().filter_map(|kind| Some((kind.to_string(), item.dataForType(kind)?.to_vec()))).collect()
        };
        autoreleasepool(|_| {
            let items = NSPasteboard::generalPasteboard().pasteboardItems()?.to_vec();
            Some(items.iter().map(|item| forms(item)).collect())
        })
    }

    fn text(&self) -> Option<String> {
        autoreleasepool(|_| {
            NSPasteboard::generalPasteboard().stringForType(&NSString::from_str(TEXT)).map(|text| text.to_string())
        })
    }

    fn replace(&mut self, writing: Writing) -> bool {
        let item = |forms: &Item| {
            let item = NSPasteboardItem::new();
            for (kind, bytes) in forms {
                item.setData_forType(&NSData::with_bytes(bytes), &NSString::from_str(kind));
            }
            ProtocolObject::<dyn NSPasteboardWriting>::from_retained(item)
        };
        let options = if writing.host_only {
            NSPasteboardContentsOptions::CurrentHostOnly
        } else {
            NSPasteboardContentsOptions::empty()
        };
        autoreleasepool(|_| {
            let items: Vec<_> = writing.items.iter().map(item).collect();
            let board = NSPasteboard::generalPasteboard();
            // This clears it too. `clearContents` would undo the option.
            board.prepareForNewContentsWithOptions(options);
            items.is_empty() || board.writeObjects(&NSArray::from_retained_slice(&items))
        })
    }
}
