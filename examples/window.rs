//! The simulated client as a real X11 window, for trying the daemon through real capture, clicks,
//! clipboard and keys.
//!
//!     cargo run --example window [NOTIFICATION_STORE]
//!
//! Each line of standard input is a message, such as `{"chat": "林小雨", "text": "在吗"}`, with
//! `"own": true` for one of the owner's, `"seconds": 5` for a voice message that says the text, or
//! `"picture": "FILE"` for a picture; `"minutes_ago": 90` dates it back. Each message that it sends is printed the same way,
//! and so is the length of each spell that it has had the focus.

#[cfg(not(target_os = "linux"))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("this example needs X11; `understudy demo` runs the same client anywhere")
}

#[cfg(target_os = "linux")]
fn main() -> anyhow::Result<()> {
    x11::run()
}

#[cfg(target_os = "linux")]
mod x11 {
    use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
    use std::time::{Duration, Instant};

    use anyhow::Result;
    use jiff::{SignedDuration, ZonedDateTime};
    use serde::Deserialize;
    use understudy::internal::desktop::Key;
    use understudy::internal::domain::message::Kind;
    use understudy::internal::sim::client::{Bubble, Client};
    use understudy::internal::sim::font::Font;
    use understudy::internal::sim::look::Style;
    use understudy::internal::sim::notifications::NotificationCentre;
    use understudy::internal::sim::scene::Scene;
    use understudy::internal::sim::world::{EDITOR, MAIN, World};
    use understudy::internal::system::frame::Frame;
    use understudy::internal::system::geometry::{Point, Rect};
    use x11rb::connection::Connection;
    use x11rb::protocol::Event;
    use x11rb::protocol::xproto::{
        AtomEnum, ConnectionExt as _, CreateGCAux, CreateWindowAux, EventMask, ImageFormat, KeyButMask, KeyPressEvent,
        NotifyMode, PropMode, WindowClass,
    };
    use x11rb::rust_connection::RustConnection;
    use x11rb::wrapper::ConnectionExt as _;

    #[derive(Deserialize)]
    struct Arrival {
        chat: String,
        #[serde(default)]
        text: String,
        #[serde(default)]
        own: bool,
        #[serde(default)]
        minutes_ago: i64,
        seconds: Option<u32>,
        picture: Option<std::path::PathBuf>,
    }

    pub fn run() -> Result<()> {
        let mut client = Client::new(Style::default(), Font::find()?, ZonedDateTime::now());
        client.floating_results = false;
        let centre = std::env::args_os().nth(1).map(|path| NotificationCentre::create(path.as_ref())).transpose()?;
        let mut world = World::new(client, centre, true);
        let (connection, screen) = x11rb::connect(None)?;
        let (look, root) = (world.client.look, connection.setup().roots[screen].root);
        let window = open_window(&connection, root, Rect::sized(40, 40, look.width, look.height), false)?;
        let (pen, mut menu) = (connection.generate_id()?, None);
        connection.create_gc(pen, window, &CreateGCAux::new())?;
        let (mut clipboard, arrivals) = (arboard::Clipboard::new()?, read_lines());
        let (mut printed, mut in_front_since, mut drawn) = (0, None, None);
        loop {
            let mut changed = world.client.is_transcribing();
            world.client.set_time(ZonedDateTime::now());
            let first = match arrivals.recv_timeout(Duration::from_millis(1)) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                line => line.ok(),
            };
            for line in first.into_iter().chain(arrivals.try_iter()) {
                arrive(&mut world, serde_json::from_str(&line)?)?;
                changed = true;
            }
            while let Some(event) = connection.poll_for_event()? {
                // The focus is not drawn, but losing it closes a menu.
                changed |= menu.is_some();
                match event {
                    Event::Expose(_) => (changed, drawn) = (true, None),
                    Event::FocusIn(event) if event.mode != NotifyMode::GRAB => {
                        world.focus = MAIN;
                        in_front_since.get_or_insert_with(Instant::now);
                    }
                    Event::FocusOut(event) if event.mode != NotifyMode::GRAB => {
                        (world.focus, world.client.menus.open) = (EDITOR, None);
                        if let Some(since) = in_front_since.take() {
                            println!("{}", serde_json::json!({"in_front_seconds": since.elapsed().as_secs_f64()}));
                        }
                    }
                    Event::ButtonPress(press) => {
                        changed = true;
                        let at = Point { x: press.event_x.into(), y: press.event_y.into() };
                        match press.detail {
                            1 | 3 if press.event != window => {
                                let Some(scene) = Scene::of_menu(&world.client) else { continue };
                                world
                                    .client
                                    .click_in_menu(&scene, at)
                                    .map(|text| clipboard.set_text(text))
                                    .transpose()?;
                            }
                            1 => world.client.click(&Scene::of(&world.client), at),
                            3 => world.client.right_click(&Scene::of(&world.client), at),
                            wheel @ (4 | 5) => world.client.scroll(at, if wheel == 4 { -1 } else { 1 }),
                            _ => {}
                        }
                        world.withdraw_notifications_of_open_chat()?;
                    }
                    Event::KeyPress(press) => {
                        let Some(key) = key_of(&connection, &press)? else { continue };
                        changed = true;
                        let pasted = if key == Key::Paste { clipboard_text() } else { None };
                        world
                            .client
                            .press(key, pasted.as_deref())
                            .map(|copied| clipboard.set_text(copied))
                            .transpose()?;
                    }
                    _ => {}
                }
            }
            if changed {
                let frame = Scene::of(&world.client).paint(&world.client);
                if drawn.as_ref() != Some(&frame) {
                    show(&connection, window, pen, drawn.insert(frame))?;
                }
                if let Some((scene, open)) = Scene::of_menu(&world.client).zip(world.client.menus.open.as_ref()) {
                    let corner =
                        connection.translate_coordinates(window, root, open.at.x as i16, open.at.y as i16)?.reply()?;
                    let bounds = scene.bounds.shifted(corner.dst_x.into(), corner.dst_y.into());
                    let pop_up = menu.map_or_else(|| open_window(&connection, root, bounds, true), Ok)?;
                    show(&connection, *menu.insert(pop_up), pen, &scene.paint(&world.client))?;
                } else if let Some(closed) = menu.take() {
                    connection.destroy_window(closed)?.check()?;
                }
            }
            for (chat, text) in &world.client.delivered[std::mem::replace(&mut printed, world.client.delivered.len())..]
            {
                println!("{}", serde_json::json!({"chat": world.client.chats[*chat].name, "text": text}));
            }
        }
    }

    fn show(connection: &RustConnection, window: u32, pen: u32, frame: &Frame) -> Result<()> {
        let (width, height) = (frame.bounds().width() as u16, frame.bounds().height() as u16);
        let pixels = bytemuck::cast_slice(frame.pixels());
        Ok(connection.put_image(ImageFormat::Z_PIXMAP, window, pen, width, height, 0, 0, 0, 24, pixels)?.check()?)
    }

    /// A menu passes the window manager by.
    fn open_window(connection: &RustConnection, root: u32, bounds: Rect, is_menu: bool) -> Result<u32> {
        let window = connection.generate_id()?;
        let events = CreateWindowAux::new()
            .override_redirect(u32::from(is_menu))
            .event_mask(EventMask::EXPOSURE | EventMask::KEY_PRESS | EventMask::BUTTON_PRESS | EventMask::FOCUS_CHANGE);
        let (x, y, width, height) =
            (bounds.left as i16, bounds.top as i16, bounds.width() as u16, bounds.height() as u16);
        connection.create_window(24, window, root, x, y, width, height, 0, WindowClass::INPUT_OUTPUT, 0, &events)?;
        let atom = |name: &[u8]| anyhow::Ok(connection.intern_atom(false, name)?.reply()?.atom);
        connection.change_property8(
            PropMode::REPLACE,
            window,
            atom(b"_NET_WM_NAME")?,
            atom(b"UTF8_STRING")?,
            if is_menu { "" } else { "微信" }.as_bytes(),
        )?;
        connection.change_property8(
            PropMode::REPLACE,
            window,
            AtomEnum::WM_CLASS,
            AtomEnum::STRING,
            b"wechat\0wechat\0",
        )?;
        connection.map_window(window)?.check()?;
        Ok(window)
    }

    /// If the clipboard's owner is killed before it answers, arboard would freeze the window for four seconds.
    fn clipboard_text() -> Option<String> {
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            sender.send(arboard::Clipboard::new().and_then(|mut clipboard| clipboard.get_text()))
        });
        receiver.recv_timeout(Duration::from_millis(500)).ok()?.ok()
    }

    fn read_lines() -> Receiver<String> {
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        receiver
    }

    fn arrive(world: &mut World, Arrival { chat, text, own, minutes_ago, seconds, picture }: Arrival) -> Result<()> {
        let known = world.client.chats.iter().position(|known| known.name == chat);
        let index = known.unwrap_or_else(|| world.client.add_chat(&chat, None));
        let at = world.client.now.timestamp() - SignedDuration::from_mins(minutes_ago);
        if own {
            world.client.append(index, Bubble { at, ..Bubble::new(true, Kind::Text, &text) });
            world.client.open_chat(index);
            return Ok(());
        }
        let bubble = match (seconds, picture) {
            (Some(seconds), _) => Bubble::voice(seconds, &text),
            (_, Some(file)) => Bubble::picture(Frame::open(&file)?),
            _ => Bubble::new(false, Kind::Text, &text),
        };
        world.receive(index, Bubble { at, ..bubble })
    }

    fn key_of(connection: &RustConnection, press: &KeyPressEvent) -> Result<Option<Key>> {
        let symbol = connection.get_keyboard_mapping(press.detail, 1)?.reply()?.keysyms.first().copied();
        Ok(match (press.state.contains(KeyButMask::CONTROL), symbol) {
            (true, Some(0x61)) => Some(Key::SelectAll),
            (true, Some(0x63)) => Some(Key::Copy),
            (true, Some(0x76)) => Some(Key::Paste),
            (true, Some(0xFF0D)) => Some(Key::ModifiedReturn),
            (false, Some(0xFF0D)) => Some(Key::Return),
            (false, Some(0xFF08)) => Some(Key::Backspace),
            (false, Some(0xFF1B)) => Some(Key::Escape),
            (false, Some(0xFF53)) => Some(Key::Right),
            _ => None,
        })
    }
}
