//! The clipboard's content, in the richest form that it offers.

use std::path::PathBuf;

use arboard::{Clipboard, Error, ImageData};

pub enum Content {
    Files(Vec<PathBuf>),
    Image(ImageData<'static>),
    Html { html: String, text: Option<String> },
    Text(String),
    Nothing,
}

impl Content {
    pub fn read(clipboard: &mut Clipboard) -> Self {
        let text = clipboard.get_text().ok();
        if let Some(files) = clipboard.get().file_list().ok().filter(|files| !files.is_empty()) {
            Self::Files(files)
        } else if let Ok(image) = clipboard.get_image() {
            Self::Image(image)
        } else if let Some(html) = clipboard.get().html().ok().filter(|html| Some(html) != text.as_ref()) {
            Self::Html { html, text }
        } else {
            text.map_or(Self::Nothing, Self::Text)
        }
    }

    pub fn write(self, clipboard: &mut Clipboard) -> Result<(), Error> {
        match self {
            Self::Files(files) => clipboard.set().file_list(&files),
            Self::Image(image) => clipboard.set_image(image),
            Self::Html { html, text } => clipboard.set_html(html, text),
            Self::Text(text) => clipboard.set_text(text),
            Self::Nothing => clipboard.clear(),
        }
    }
}
