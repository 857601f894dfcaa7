//! The window as a public bug report may show it: shapes and numbers, and no word or picture.

use serde_json::json;

use super::annotate;
use super::driver::Driver;
use crate::domain::rehearsal::View;

/// `None` if there is no window to capture.
pub fn view(driver: &mut Driver, step: &str) -> Option<View> {
    let (window, frame, screen) = driver.snapshot().ok()?;
    let rows =
        screen.chats.iter().map(|row| json!({"rect": row.rect, "clipped": row.clipped, "confidence": row.confidence}));
    let messages = screen.messages.iter().map(|item| {
        json!({
            "side": item.side, "kind": item.kind, "rect": item.rect, "lines": item.lines.len(),
            "clipped": item.clipped.any(), "confidence": item.confidence,
        })
    });
    let geometry = json!({
        "window": window.bounds, "presence": format!("{:?}", window.presence), "protected": window.protected,
        "frame": frame.bounds(), "screen": screen.state, "places": screen.places, "overlays": screen.overlays,
        "title_confidence": screen.title_confidence, "send_enabled": screen.send_enabled,
        "rows": rows.collect::<Vec<_>>(), "messages": messages.collect::<Vec<_>>(),
    });
    let png = annotate::annotate(&annotate::cover(&frame, &screen), &screen).to_png().ok()?;
    Some(View { step: step.to_owned(), geometry, png })
}
