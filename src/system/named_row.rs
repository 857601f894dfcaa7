//! A row of a query whose columns are taken by name. For each such column, rusqlite would ask SQLite again for the names
//! of all before it, which costs more than running most of our queries.

use std::cell::OnceCell;

use rusqlite::types::{FromSql, ValueRef};
use rusqlite::{Error, Result, Row};

pub struct NamedRow<'a> {
    pub plain: &'a Row<'a>,
    names: OnceCell<Vec<&'a str>>,
}

/// A name, or a place.
pub trait Column {
    fn place_in(self, row: &NamedRow) -> Result<usize>;
}

impl Column for usize {
    fn place_in(self, _: &NamedRow) -> Result<usize> {
        Ok(self)
    }
}

impl Column for &str {
    fn place_in(self, row: &NamedRow) -> Result<usize> {
        let mut names = row.names.get_or_init(|| row.plain.as_ref().column_names().collect()).iter();
        names.position(|name| name.eq_ignore_ascii_case(self)).ok_or_else(|| Error::InvalidColumnName(self.to_owned()))
    }
}

impl<'a> NamedRow<'a> {
    pub fn new(plain: &'a Row<'a>) -> Self {
        Self { plain, names: OnceCell::new() }
    }

    pub fn get<C: Column, T: FromSql>(&self, column: C) -> Result<T> {
        self.plain.get(column.place_in(self)?)
    }

    pub fn get_ref(&self, column: impl Column) -> Result<ValueRef<'a>> {
        self.plain.get_ref(column.place_in(self)?)
    }
}
