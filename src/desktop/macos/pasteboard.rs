//! Every item on the pasteboard in every type, so that a copied file stays a file and a copied
//! password keeps its mark as concealed.

use objc2::runtime::ProtocolObject;
use objc2_app_kit::{NSPasteboard, NSPasteboardItem, NSPasteboardWriting};
use objc2_foundation::{NSArray, NSData, NSString};

use crate::desktop::{Fault, Result};

pub struct Content(Vec<Vec<(String, Vec<u8>)>>);

impl Content {
    pub fn read() -> Self {
        let items = NSPasteboard::generalPasteboard().pasteboardItems().map(|items| items.to_vec()).unwrap_or_default();
        let forms = |item: &NSPasteboardItem| {
            item.types()
                .to_vec()
                .iter()
                .filter_map(|kind| Some((kind.to_string(), item.dataForType(kind)?.to_vec())))
                .collect()
        };
        Self(items.iter().map(|item| forms(item)).collect())
    }

    pub fn write(self) -> Result<()> {
        let item = |forms: &Vec<(String, Vec<u8>)>| {
            let item = NSPasteboardItem::new();
            for (kind, bytes) in forms {
                item.setData_forType(&NSData::with_bytes(bytes), &NSString::from_str(kind));
            }
            ProtocolObject::<dyn NSPasteboardWriting>::from_retained(item)
        };
        let items: Vec<_> = self.0.iter().map(item).collect();
        let pasteboard = NSPasteboard::generalPasteboard();
        pasteboard.clearContents();
        let written = items.is_empty() || pasteboard.writeObjects(&NSArray::from_retained_slice(&items));
        if written { Ok(()) } else { Err(Fault::Failed("cannot restore the clipboard".into())) }
    }
}
