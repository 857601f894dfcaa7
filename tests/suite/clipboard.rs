//! The owner's clipboard, after the binary has used it for a reply in a real window.

use std::process::Stdio;

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, SelectionRequestEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;

use crate::display::Display;
use crate::x11::Desk;

/// A type, the bits of each item, and the bytes.
type Content = (Atom, u8, Vec<u8>);

/// Another program, which copies and pastes.
struct Program {
    connection: RustConnection,
    window: u32,
}

impl Program {
    fn on(display: &Display) -> Self {
        let (connection, screen) = x11rb::connect(Some(display.name.as_str())).unwrap();
        let (window, root) = (connection.generate_id().unwrap(), connection.setup().roots[screen].root);
        let plain = CreateWindowAux::new();
        connection.create_window(0, window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &plain).unwrap();
        Self { connection, window }
    }

    fn atom(&self, name: &str) -> Atom {
        self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    fn owner(&self) -> u32 {
        self.connection.get_selection_owner(self.atom("CLIPBOARD")).unwrap().reply().unwrap().owner
    }

    /// Offers these until another takes the clipboard, and then gives the targets that it was asked for.
    fn copy(self, mut formats: Vec<(Atom, Content)>) -> std::thread::JoinHandle<Vec<Atom>> {
        let targets = formats.iter().flat_map(|(target, _)| target.to_ne_bytes()).collect();
        formats.push((self.atom("TARGETS"), (AtomEnum::ATOM.into(), 32, targets)));
        let clipboard = self.atom("CLIPBOARD");
        self.connection.set_selection_owner(self.window, clipboard, x11rb::CURRENT_TIME).unwrap().check().unwrap();
        std::thread::spawn(move || {
            let mut asked = Vec::new();
            loop {
                match self.connection.wait_for_event().unwrap() {
                    Event::SelectionRequest(request) => {
                        asked.push(request.target);
                        let format = formats.iter().find(|(target, _)| *target == request.target).unwrap();
                        self.answer(request, &format.1);
                    }
                    Event::SelectionClear(_) => return asked,
                    _ => {}
                }
            }
        })
    }

    fn answer(&self, request: SelectionRequestEvent, (kind, bits, bytes): &Content) {
        let SelectionRequestEvent { time, requestor, selection, target, property, .. } = request;
        let items = bytes.len() as u32 * 8 / u32::from(*bits);
        self.connection.change_property(PropMode::REPLACE, requestor, property, *kind, *bits, items, bytes).unwrap();
        let response_type = SELECTION_NOTIFY_EVENT;
        let answer = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        self.connection.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap().check().unwrap();
    }

    fn paste(&self, target: Atom) -> Content {
        let (clipboard, property) = (self.atom("CLIPBOARD"), self.atom("PASTED"));
        let asked = self.connection.convert_selection(self.window, clipboard, target, property, x11rb::CURRENT_TIME);
        asked.unwrap().check().unwrap();
        while !matches!(self.connection.wait_for_event().unwrap(), Event::SelectionNotify(_)) {}
        let pasted = self.connection.get_property(true, self.window, property, AtomEnum::ANY, 0, 4096).unwrap();
        let pasted = pasted.reply().unwrap();
        (pasted.type_, pasted.format, pasted.value)
    }
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn an_empty_clipboard_comes_back_empty_and_a_full_one_in_every_format() {
    let desk = Desk::start();
    let reader = Program::on(&desk.display);
    desk.exchange("周六有空吗");
    assert_eq!(reader.owner(), x11rb::NONE);

    let format = |target: &str, kind: &str, bits: u8, bytes: &[u8]| {
        (reader.atom(target), (reader.atom(kind), bits, bytes.to_vec()))
    };
    let formats = vec![
        format("UTF8_STRING", "UTF8_STRING", 8, b"1\t2"),
        format("TEXT", "STRING", 8, b"caf\xe9"),
        format("text/html", "text/html", 8, b"<td>1<td>2"),
        format("image/bmp", "image/bmp", 8, b"BM\x00\xff"),
        format("image/png", "image/png", 8, b"\x89PNG\x00"),
        format("x-kde-passwordManagerHint", "x-kde-passwordManagerHint", 8, b"secret"),
        format("application/x-kde-cutselection", "application/x-kde-cutselection", 8, b"1"),
        format("application/x-cells", "INTEGER", 32, &[1, 0, 0, 0, 2, 0, 0, 0]),
        format("application/x-mark", "CARDINAL", 16, b""),
    ];
    let order = format("DELETE", "NULL", 32, b"");
    let copier = Program::on(&desk.display).copy(formats.iter().chain([&order]).cloned().collect());
    // The second reply finds the clipboard in the daemon's own hands.
    desk.exchange("几点出发");
    desk.exchange("在哪里见");
    assert!(!copier.join().unwrap().contains(&order.0));
    for (target, content) in &formats {
        assert_eq!(&reader.paste(*target), content);
    }
    let listed: Vec<u8> = formats.iter().flat_map(|(target, _)| target.to_ne_bytes()).collect();
    assert!(reader.paste(reader.atom("TARGETS")).2.ends_with(&listed));
}

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xclip, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn a_picture_too_large_for_one_request_comes_back() {
    let desk = Desk::start();
    let picture: Vec<u8> = (0..20_000_003_u32).map(|index| (index % 251) as u8).collect();
    desk.home.write("picture", &picture);
    let xclip = || {
        let mut xclip = desk.display.command("xclip");
        xclip.args(["-selection", "clipboard", "-target", "image/png"]).stderr(Stdio::null());
        xclip
    };
    assert!(xclip().arg(desk.home.path("picture")).stdout(Stdio::null()).status().unwrap().success());
    desk.exchange("周六有空吗");
    let pasted = xclip().arg("-out").output().unwrap().stdout;
    assert!(pasted == picture, "{} bytes came back", pasted.len());
}
