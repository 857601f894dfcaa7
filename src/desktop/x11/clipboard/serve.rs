//! Answering the programs that paste what we offer.

use std::collections::HashMap;
use std::sync::mpsc::SyncSender;

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, PropMode, Property,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent,
};
use x11rb::wrapper::ConnectionExt as _;

use super::fetch::Arrival;
use super::link::{Format, Link, Offer};
use crate::desktop::WindowId;

/// Half of what one request can hold on any server. Larger content goes in pieces.
const PIECE: usize = 128 << 10;
/// More than this under way at once were given up by their readers.
const MOST_TRANSFERS: usize = 64;

/// A property of the window that pastes.
type Destination = (WindowId, Atom);

struct Transfer {
    format: Format,
    sent: usize,
}

struct Service<'a> {
    link: &'a Link,
    transfers: HashMap<Destination, Transfer>,
}

/// Runs until our window is destroyed or the connection breaks.
pub(super) fn run(link: &Link, arrivals: &SyncSender<Arrival>) {
    let mut service = Service { link, transfers: HashMap::new() };
    while let Ok(event) = link.connection.flush().and_then(|()| link.connection.wait_for_event()) {
        // The queue fills only while nobody waits for it, and one failed paste must not end the others.
        match event {
            Event::DestroyNotify(gone) if gone.window == link.window => return,
            Event::SelectionNotify(answer) => {
                let refused = answer.property == x11rb::NONE;
                let _ = arrivals.try_send(Arrival::Answer { window: answer.requestor, refused });
            }
            Event::PropertyNotify(change)
                if change.state == Property::NEW_VALUE && change.atom == link.atoms.UNDERSTUDY_INBOX =>
            {
                let _ = arrivals.try_send(Arrival::Written { window: change.window, at: change.time });
            }
            other => {
                let _ = service.handle(other);
            }
        }
    }
}

impl Service<'_> {
    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::SelectionRequest(request) => self.answer(request)?,
            Event::SelectionClear(_) => self.forget_offer()?,
            Event::PropertyNotify(change) if change.state == Property::DELETE => {
                self.send_piece((change.window, change.atom))?;
            }
            Event::DestroyNotify(gone) => self.transfers.retain(|(window, _), _| *window != gone.window),
            _ => {}
        }
        Ok(())
    }

    fn forget_offer(&self) -> Result<()> {
        let mut offer = self.link.offer();
        // We may have taken the selection back since.
        if self.link.owner()? != self.link.window {
            *offer = Offer::default();
        }
        Ok(())
    }

    fn answer(&mut self, request: SelectionRequestEvent) -> Result<()> {
        let SelectionRequestEvent { time, requestor, selection, target, .. } = request;
        // The oldest programs name no property.
        let property = if request.property == x11rb::NONE { target } else { request.property };
        let offer = self.link.offer().clone();
        let given = if target == self.link.atoms.MULTIPLE {
            self.give_several(&offer, (requestor, property))?
        } else {
            self.give(&offer, target, (requestor, property))?
        };
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time,
            requestor,
            selection,
            target,
            property: if given { property } else { x11rb::NONE },
        };
        self.link.connection.send_event(false, requestor, EventMask::NO_EVENT, answer)?;
        Ok(())
    }

    /// The property lists pairs of a target and its destination. Clipboard managers ask this way.
    fn give_several(&mut self, offer: &Offer, (window, property): Destination) -> Result<bool> {
        let list = self.link.connection.get_property(false, window, property, AtomEnum::ANY, 0, 4096)?.reply()?;
        let mut pairs: Vec<Atom> = list.value32().into_iter().flatten().collect();
        if pairs.is_empty() {
            return Ok(false);
        }
        for [target, destination] in pairs.as_chunks_mut::<2>().0 {
            if !self.give(offer, *target, (window, *destination))? {
                *destination = x11rb::NONE;
            }
        }
        self.link.connection.change_property32(PropMode::REPLACE, window, property, list.type_, &pairs)?;
        Ok(true)
    }

    /// False if we have no such target.
    fn give(&mut self, offer: &Offer, target: Atom, destination: Destination) -> Result<bool> {
        let atoms = self.link.atoms;
        self.transfers.remove(&destination);
        match offer.formats.iter().find(|format| format.target == target) {
            Some(format) if format.bytes.len() <= PIECE => self.write(destination, format, &format.bytes)?,
            Some(format) => {
                if self.transfers.len() >= MOST_TRANSFERS {
                    self.transfers.clear();
                }
                self.watch(destination.0, EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY)?;
                self.write_numbers(destination, atoms.INCR, &[format.bytes.len() as u32])?;
                self.transfers.insert(destination, Transfer { format: format.clone(), sent: 0 });
            }
            None if target == atoms.TARGETS => {
                let mut targets = vec![atoms.TARGETS, atoms.MULTIPLE, atoms.TIMESTAMP];
                targets.extend(offer.formats.iter().map(|format| format.target));
                self.write_numbers(destination, AtomEnum::ATOM.into(), &targets)?;
            }
            None if target == atoms.TIMESTAMP => {
                self.write_numbers(destination, AtomEnum::INTEGER.into(), &[offer.since])?;
            }
            None => return Ok(false),
        }
        Ok(true)
    }

    /// The reader deletes each piece to ask for the next, and an empty one is the last.
    fn send_piece(&mut self, destination: Destination) -> Result<()> {
        let Some(Transfer { format, sent }) = self.transfers.remove(&destination) else { return Ok(()) };
        let end = format.bytes.len().min(sent + PIECE);
        self.write(destination, &format, &format.bytes[sent..end])?;
        if end > sent {
            self.transfers.insert(destination, Transfer { format, sent: end });
        } else if !self.transfers.keys().any(|(window, _)| *window == destination.0) {
            self.watch(destination.0, EventMask::NO_EVENT)?;
        }
        Ok(())
    }

    fn watch(&self, window: WindowId, events: EventMask) -> Result<()> {
        self.link.connection.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(events))?;
        Ok(())
    }

    fn write(&self, (window, property): Destination, format: &Format, bytes: &[u8]) -> Result<()> {
        let items = (bytes.len() * 8 / usize::from(format.bits)) as u32;
        let connection = &self.link.connection;
        connection.change_property(PropMode::REPLACE, window, property, format.kind, format.bits, items, bytes)?;
        Ok(())
    }

    fn write_numbers(&self, (window, property): Destination, kind: Atom, numbers: &[u32]) -> Result<()> {
        self.link.connection.change_property32(PropMode::REPLACE, window, property, kind, numbers)?;
        Ok(())
    }
}
