//! Any chat window, seen as a [`screen::Screen`].

pub mod screen;
