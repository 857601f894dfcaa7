//! Reaching the owner when they are not at the terminal.

mod bark;
mod desktop;
mod route;
mod settings;
mod web;

pub use crate::domain::push::{Push, RouteKind, Unpushed};
pub use desktop::Desktop;
pub use route::Route;
pub use settings::Settings;
pub use web::Web;
