//! A simulated WeChat client and desktop. The daemon learns nothing from it but pixels and files.

mod bubbles;
pub mod client;
pub mod demo;
pub mod desktop;
pub mod font;
pub mod inline;
mod last_scene;
pub mod look;
pub mod menu_state;
mod menus;
pub mod messages_app;
pub mod notifications;
mod overlays;
mod paint;
mod pointer;
pub mod scene;
mod sidebar;
pub mod speech;
pub mod stage;
mod voice;
pub mod world;
