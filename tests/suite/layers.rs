//! The rooms of `src/` and what each may import, as in `docs/architecture.md`. It needs no crate, so
//! `rustc --edition 2024 --test` runs it on a tree that does not build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each room, with the others that it may import. Every room but `domain` may import `system` too.
/// `above` stands for all the rooms above in this table, and `-room` takes one out again.
const ROOMS: &[(&str, &str)] = &[
    ("domain", ""),
    ("system", ""),
    ("store", "domain"),
    ("wording", "domain"),
    ("vision", ""),
    ("desktop", ""),
    ("channel", "domain"),
    ("channel/window", "domain channel desktop vision"),
    ("channel/apps", "domain channel channel/window desktop vision"),
    ("channel/wechat", "domain channel channel/window desktop vision"),
    ("channel/imessage", "domain channel"),
    ("channel/bridge", "domain channel"),
    ("channel/telegram", "domain channel"),
    ("agent", "domain wording"),
    ("alert", "domain wording"),
    ("executor", "domain wording"),
    ("service", ""),
    ("knowledge", "domain"),
    ("media", "domain vision"),
    (
        "config",
        "domain channel/window channel/apps channel/wechat channel/imessage channel/bridge channel/telegram agent alert executor knowledge media",
    ),
    ("views", "domain store config wording"),
    ("engine", "domain store config views wording knowledge"),
    ("outside", "above"),
    ("daemon", "above"),
    ("sim", "above -daemon"),
    ("control", "above"),
    ("cli", "above"),
];

/// What a room may not use from outside this package. Each entry is a run of a path's segments.
const BARRED: &[(&str, &str)] = &[
    (
        "domain",
        "std::fs std::io std::process std::env std::net std::os std::thread now rusqlite reqwest tokio tokio_util",
    ),
    ("engine", "std::thread tokio tokio_util"),
];

/// A module's path from the crate's root, or any other path.
type Segments = Vec<String>;

/// Words, `::` and single marks. Comments, strings and characters are left out.
fn tokens(source: &str) -> Vec<String> {
    let text: Vec<char> = source.chars().collect();
    let has = |at: usize, word: &str| word.chars().enumerate().all(|(index, c)| text.get(at + index) == Some(&c));
    let after =
        |from: usize, end: &str| (from..text.len()).find(|at| has(*at, end)).map_or(text.len(), |at| at + end.len());
    let run = |from: usize, fits: fn(&char) -> bool| text[from..].iter().take_while(|c| fits(c)).count();
    let (mut tokens, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let length = run(at, |c| c.is_alphanumeric() || *c == '_');
        let word: String = text[at..at + length].iter().collect();
        let hashes = run(at + length, |c| *c == '#');
        if has(at, "//") {
            at = after(at, "\n");
        } else if has(at, "/*") {
            at = after(at + 2, "*/");
        } else if ["r", "br", "cr"].contains(&word.as_str()) && has(at + length + hashes, "\"") {
            at = after(at + length + hashes + 1, &format!("\"{}", "#".repeat(hashes)));
        } else if has(at, "\"") || has(at, "'\\") || has(at, "'") && has(at + 2, "'") {
            let quote = text[at];
            at += 1;
            while text[at] != quote {
                at += if text[at] == '\\' { 2 } else { 1 };
            }
            at += 1;
        } else {
            let length = if has(at, "::") { 2 } else { length.max(1) };
            tokens.extend((!text[at].is_whitespace()).then(|| text[at..at + length].iter().collect()));
            at += length;
        }
    }
    tokens
}

/// The tokens of one file, and how far they have been read.
struct Reader(Vec<String>, usize);

impl Reader {
    fn peek(&self, ahead: usize) -> &str {
        self.0.get(self.1 + ahead).map_or("", String::as_str)
    }

    fn take(&mut self) -> String {
        let token = self.peek(0).to_owned();
        self.1 += 1;
        token
    }

    /// Passes over these tokens if they come next.
    fn skip(&mut self, wanted: &str) -> bool {
        let found = wanted.split(' ').enumerate().all(|(ahead, token)| self.peek(ahead) == token);
        self.1 += if found { wanted.split(' ').count() } else { 0 };
        found
    }

    fn skip_past(&mut self, open: &str, close: &str) {
        while !self.peek(0).is_empty() && !self.skip(close) {
            if self.take() == open {
                self.skip_past(open, close);
            }
        }
    }

    fn path(&mut self) -> Segments {
        let mut path = Vec::new();
        while self.peek(0).starts_with(|c: char| c.is_alphabetic() || c == '_') {
            path.push(self.take());
            if !self.skip("::") {
                break;
            }
        }
        path
    }

    /// Each leaf of a `use`, with the name that it binds.
    fn leaves(&mut self, stem: &[String]) -> Vec<(String, Segments)> {
        self.skip("::");
        let mut path = [stem, &self.path()].concat();
        if self.skip("{") {
            let mut leaves = Vec::new();
            while !self.skip("}") && !self.peek(0).is_empty() {
                leaves.extend(self.leaves(&path));
                self.skip_to_next_leaf();
            }
            return leaves;
        }
        if path.len() > 1 && path.last().is_some_and(|last| last == "self") {
            path.pop();
        }
        let named = self.skip("as") || self.peek(0) == "*";
        vec![(if named { self.take() } else { path.last().cloned().unwrap_or_default() }, path)]
    }

    fn skip_to_next_leaf(&mut self) {
        while !["}", ""].contains(&self.peek(0)) && self.take() != "," {}
    }
}

#[derive(Default)]
struct Module {
    file: String,
    /// The names that its `use` lines bind. A glob binds `*`.
    bound: Vec<(String, Segments)>,
    defined: BTreeSet<String>,
    /// Each path that it mentions, and whether that is only to export it again.
    mentions: Vec<(Segments, bool)>,
}

#[derive(Default)]
struct Tree(BTreeMap<Segments, Module>);

enum Target<'a> {
    Inside(&'a Segments),
    Outside(Segments),
}

/// By folder, from which of its children to which, with one place where that is done.
type Imports = BTreeMap<String, BTreeMap<(String, String), String>>;

impl Tree {
    /// From each file's path under `src/`, and its text.
    fn of(files: &BTreeMap<String, String>) -> Self {
        let (mut tree, mut only_for_tests) = (Self::default(), Vec::new());
        for (file, source) in files.iter().filter(|(file, _)| *file != "main.rs") {
            let name = file.trim_end_matches(".rs").trim_end_matches("/mod");
            let module = name.split('/').filter(|_| name != "lib").map(str::to_owned).collect();
            tree.read(file, &module, &mut Reader(tokens(source), 0), &mut only_for_tests);
        }
        tree.0.retain(|module, _| !only_for_tests.iter().any(|tests| module.starts_with(tests)));
        tree
    }

    /// Reads to the end of the file, or of the inline module.
    fn read(&mut self, file: &str, name: &Segments, reader: &mut Reader, only_for_tests: &mut Vec<Segments>) {
        let mut module = Module { file: file.to_owned(), ..Module::default() };
        let (mut depth, mut for_tests) = (0, false);
        while depth >= 0 && !reader.peek(0).is_empty() {
            if reader.skip("# [ cfg ( test ) ]") || reader.skip("# [ cfg ( all ( test ,") {
                for_tests = true;
            }
            let public = reader.skip("pub");
            if public && reader.skip("(") {
                reader.skip_past("(", ")");
            }
            if reader.skip("use") {
                let leaves = reader.leaves(&[]);
                module.mentions.extend(leaves.iter().map(|(_, path)| (path.clone(), public)));
                module.bound.extend(leaves);
            } else if reader.skip("mod") {
                let child = [name.clone(), vec![reader.take()]].concat();
                only_for_tests.extend(std::mem::take(&mut for_tests).then(|| child.clone()));
                if reader.skip("{") {
                    self.read(file, &child, reader, only_for_tests);
                }
            } else if ["struct", "enum", "trait", "type", "fn", "const", "static"].contains(&reader.peek(0)) {
                reader.take();
                module.defined.insert(reader.peek(0).to_owned());
            } else {
                let path = reader.path();
                let mark = if path.is_empty() { reader.take() } else { String::new() };
                depth += i32::from(mark == "{") - i32::from(mark == "}");
                for_tests &= !["{", "}", ";"].contains(&mark.as_str());
                // A lone word is a mention only if it was imported. Else it may be a variable named like a module.
                if path.len() > 1 || module.bound.iter().any(|(name, _)| path.first() == Some(name)) {
                    module.mentions.push((path, false));
                }
            }
        }
        self.0.insert(name.clone(), module);
    }

    /// The module that defines what `path` names in `scope`. `hops` ends a circle of re-exports.
    fn resolve<'a>(&'a self, scope: &[String], path: &[String], hops: u32) -> Target<'a> {
        let (mut at, mut entered) = (scope.to_vec(), false);
        for (index, segment) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ => match (hops > 0).then(|| self.imported(&at, segment)).flatten() {
                    Some(source) => return self.resolve(&at, &[&source, &path[index + 1..]].concat(), hops - 1),
                    None if entered || self.0.get(&at).is_some_and(|here| here.defined.contains(segment)) => break,
                    None => return Target::Outside(path.to_vec()),
                },
            }
            entered = true;
        }
        self.0.get_key_value(&at).map_or(Target::Outside(Vec::new()), |(module, _)| Target::Inside(module))
    }

    /// The path by which `module` imports `name`.
    fn imported(&self, module: &[String], name: &str) -> Option<Segments> {
        self.0.get(module)?.bound.iter().find_map(|(bound, path)| {
            let has_it =
                || matches!(self.resolve(module, path, 0), Target::Inside(all) if self.0[all].defined.contains(name));
            match bound.as_str() {
                "*" => has_it().then(|| [path.clone(), vec![name.to_owned()]].concat()),
                _ => (bound == name && path[0] != name).then(|| path.clone()),
            }
        })
    }

    fn offences(&self) -> Vec<String> {
        let (mut offences, mut imports) = (BTreeSet::new(), Imports::new());
        for (name, module) in self.0.iter().filter(|(_, module)| module.file != "lib.rs") {
            let file = &module.file;
            let Some(room) = room_of(file) else {
                offences.insert(format!("{file} is in no listed room"));
                continue;
            };
            for (path, re_export) in &module.mentions {
                match self.resolve(name, path, 16) {
                    Target::Outside(path) => {
                        offences.extend(
                            barred(room, &path).map(|thing| format!("{file} uses {thing}, which {room} may not")),
                        );
                    }
                    // To name a module that one is inside is not yet to use anything in it.
                    Target::Inside(target) if name.starts_with(target) && names_module(path, target) => {}
                    Target::Inside(target) => {
                        let other = &self.0[target].file;
                        if room_of(other).is_some_and(|other| !may_import(room, other)) {
                            offences.insert(format!("{file} imports {other}, against the table"));
                        }
                        note(&mut imports, file, other, *re_export);
                    }
                }
            }
        }
        offences.into_iter().chain(imports.iter().flat_map(|(folder, edges)| circles(folder, edges))).collect()
    }
}

fn names_module(path: &[String], module: &[String]) -> bool {
    path.last() == module.last() || path.last().is_some_and(|last| last == "super")
}

/// A folder in `channel/` is a room of its own. Any other belongs to the room around it.
fn room_of(file: &str) -> Option<&'static str> {
    let parts: Vec<&str> = file.trim_end_matches(".rs").split('/').collect();
    let listed = |length: usize| {
        ROOMS.iter().map(|(room, _)| *room).find(|room| room.split('/').eq(parts.iter().copied().take(length)))
    };
    listed(2).or_else(|| listed(1).filter(|room| *room != "channel" || parts.len() <= 2))
}

fn may_import(room: &str, other: &str) -> bool {
    let place = |wanted: &str| ROOMS.iter().position(|(name, _)| *name == wanted).unwrap();
    let lists = |wanted: &str| ROOMS[place(room)].1.split(' ').any(|word| word == wanted);
    room == other
        || other == "system" && room != "domain"
        || lists(other)
        || lists("above") && place(other) < place(room) && !lists(&format!("-{other}"))
}

fn barred(room: &str, path: &[String]) -> Option<&'static str> {
    let (_, things) = BARRED.iter().find(|(name, _)| *name == room)?;
    things
        .split(' ')
        .find(|thing| path.len() > 1 && format!("::{}::", path.join("::")).contains(&format!("::{thing}::")))
}

/// Records an import in the folder where the two files' paths part.
fn note(imports: &mut Imports, file: &str, other: &str, re_export: bool) {
    let Some((depth, (from, to))) = file.split('/').zip(other.split('/')).enumerate().find(|(_, (a, b))| a != b) else {
        return;
    };
    if !(re_export && from == "mod.rs") {
        let folder = file.split('/').take(depth).map(|part| format!("{part}/")).collect();
        imports.entry(folder).or_default().entry((from.into(), to.into())).or_insert(format!("{file} -> {other}"));
    }
}

/// Each set of children that all reach one another, with the imports among them.
fn circles(folder: &str, edges: &BTreeMap<(String, String), String>) -> BTreeSet<String> {
    let reaches = |start: &String, end: &String| {
        let mut reached = BTreeSet::from([start]);
        while let Some((_, to)) = edges.keys().find(|(from, to)| reached.contains(from) && !reached.contains(to)) {
            reached.insert(to);
        }
        reached.contains(end)
    };
    let circular: Vec<_> = edges.iter().filter(|((from, to), _)| reaches(to, from)).collect();
    let describe = |member: &String| {
        let among = circular.iter().filter(|((from, _), _)| reaches(member, from) && reaches(from, member));
        among.fold(format!("a circle in src/{folder}:"), |text, (_, place)| format!("{text}\n    {place}"))
    };
    circular.iter().map(|((from, _), _)| describe(from)).collect()
}

fn sources(root: &Path, folder: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(sources(root, &path));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            files.insert(
                path.strip_prefix(root).unwrap().display().to_string(),
                std::fs::read_to_string(&path).unwrap(),
            );
        }
    }
    files
}

#[test]
fn imports_follow_the_layout() {
    // Cargo starts tests in the package's folder.
    let files = sources("src".as_ref(), "src".as_ref());
    assert!(files.contains_key("domain/mod.rs"));
    let offences = Tree::of(&files).offences();
    assert!(offences.is_empty(), "{} offences:\n{}", offences.len(), offences.join("\n"));
}

/// The offences of a made-up tree, in which each folder has a `mod.rs`.
fn offences_of(files: &[(&str, &str)]) -> Vec<String> {
    let folders = files.iter().flat_map(|(file, _)| Path::new(file).ancestors().skip(1));
    let mods = folders
        .filter(|folder| folder.parent().is_some())
        .map(|folder| (format!("{}/mod.rs", folder.display()), String::new()));
    Tree::of(&mods.chain(files.iter().map(|(file, text)| (file.to_string(), text.to_string()))).collect()).offences()
}

#[test]
fn an_unlisted_folder_or_file_is_an_offence() {
    assert_eq!(
        offences_of(&[
            ("channel/carrier/mod.rs", ""),
            ("channel/jobs.rs", ""),
            ("domain/turn/mod.rs", ""),
            ("misc/mod.rs", ""),
            ("util.rs", "")
        ]),
        ["channel/carrier/mod.rs", "misc/mod.rs", "util.rs"].map(|file| format!("{file} is in no listed room"))
    );
}

#[test]
fn an_import_against_the_table_is_found_however_it_is_written() {
    for source in [
        "use crate::store::rows::Row;",
        "use super::super::store::rows::Row as Line;",
        "use crate::{domain::{self, rule}, store::{rows::{Row}}};",
        "use crate::store::rows::*; use Row::*; use Other::*;",
        "pub use crate::store::Row;",
        "fn f<'a>(_: &'a u8) { let _ = ('\"', r#\"\"//\"#, \"\\\"//\"); crate::store::Row::new(); }",
        "use crate as root; fn f(_: Vec<root::store::Row>) {}",
        "mod inner { use super::super::super::store::Row; }",
        "#[cfg(test)] mod tests { fn f() {} } use crate::store::Row;",
        "#[cfg(test)] fn f() {} mod real { use crate::store::Row; }",
    ] {
        let store = [("store/mod.rs", "mod rows; pub use self::rows::*;"), ("store/rows.rs", "pub struct Row;")];
        assert_eq!(
            offences_of(&[("domain/rule.rs", source), store[0], store[1]]),
            ["domain/rule.rs imports store/rows.rs, against the table"],
            "{source}"
        );
    }
}

#[test]
fn the_table_tells_rooms_apart() {
    let allows = |from: &str, to: &str| {
        let import = format!("use crate::{}::thing::Thing;", to.replace('/', "::"));
        offences_of(&[(&format!("{from}/user.rs"), &import), (&format!("{to}/thing.rs"), "pub struct Thing;")])
            .is_empty()
    };
    assert!(allows("channel/wechat", "channel/window") && !allows("channel/window", "channel/wechat"));
    assert!(allows("channel/bridge", "channel") && !allows("channel", "channel/bridge"));
    assert!(allows("vision", "system") && !allows("domain", "system"));
    assert!(allows("sim", "engine") && !allows("sim", "daemon") && !allows("daemon", "cli"));
}

#[test]
fn a_re_export_hides_nothing() {
    let files = [
        ("engine/turns.rs", "use crate::config::Settings;"),
        ("config/mod.rs", "pub use crate::agent::Kind as Settings;"),
        ("agent/mod.rs", "pub use kinds::Kind;"),
        ("agent/kinds.rs", "pub enum Kind {}"),
    ];
    assert_eq!(offences_of(&files), ["engine/turns.rs imports agent/kinds.rs, against the table"]);
}

#[test]
fn comments_strings_and_tests_do_not_count() {
    let source = r#"
        //! crate::store::Row
        /* std::fs::read */
        const NOTE: &str = "crate::store::Row";
        #[cfg(test)]
        pub mod tests { use crate::store::Row; fn f() { std::fs::read("}"); } }
        #[cfg(test)]
        mod more;
    "#;
    let files = [("domain/mod.rs", source), ("domain/more.rs", "use crate::store::Row;"), ("store/mod.rs", "")];
    assert_eq!(offences_of(&files), [""; 0]);
}

#[test]
fn the_domain_is_pure_and_the_engine_synchronous() {
    for (room, source, thing) in [
        ("domain", "use std::{fmt, fs::File};", "std::fs"),
        ("domain", "use jiff::Timestamp; fn f() { Timestamp::now(); }", "now"),
        ("domain", "fn f() { ::std::env::var(\"HOME\"); }", "std::env"),
        ("engine", "use std::{sync::Arc, thread};", "std::thread"),
        ("engine", "#[tokio::main] async fn f() {}", "tokio"),
    ] {
        let file = format!("{room}/a.rs");
        assert_eq!(offences_of(&[(&file, source)]), [format!("{file} uses {thing}, which {room} may not")]);
        assert_eq!(offences_of(&[("daemon/a.rs", source)]), [""; 0]);
    }
    assert_eq!(offences_of(&[("domain/a.rs", "fn f(now: Timestamp) { facts.now }")]), [""; 0]);
}

#[test]
fn every_circle_among_a_folders_children_is_named() {
    let files = [
        ("engine/a.rs", "use super::b::deep::B;"),
        ("engine/b/deep.rs", "fn f() { crate::engine::c::f() }"),
        ("engine/c.rs", "use super::{a, d};"),
        ("engine/d.rs", ""),
        ("store/x.rs", "use super::y::Y;"),
        ("store/y.rs", "use super::x::X;"),
    ];
    assert_eq!(
        offences_of(&files),
        [
            "a circle in src/engine/:\n    engine/a.rs -> engine/b/deep.rs\n    engine/b/deep.rs -> engine/c.rs\n    engine/c.rs -> engine/a.rs",
            "a circle in src/store/:\n    store/x.rs -> store/y.rs\n    store/y.rs -> store/x.rs",
        ]
    );
}

#[test]
fn a_mod_file_is_in_a_circle_only_through_its_own_code() {
    let circles = |parent: &str| {
        let child = ("store/rows.rs", "use super::{Id, Store}; pub struct Row;");
        offences_of(&[("store/mod.rs", parent), child, ("store/ids.rs", "pub struct Id;")]).len()
    };
    assert_eq!(circles("mod rows; pub use rows::Row; pub struct Store { rows: u32 }"), 0);
    assert_eq!(circles("mod rows; pub use rows::Row; pub struct Store(Row);"), 1);
    assert_eq!(circles("mod rows; pub struct Store; fn f() { rows::read() }"), 1);
    assert_eq!(circles("pub use ids::{Id, Id as Store}; fn f(_: rows::Row) {}"), 0);
}
