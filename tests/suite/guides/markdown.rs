//! As much of Markdown as the manual uses: fenced blocks, headings, tables, lists and inline links.

use std::path::{Path, PathBuf};

use regex::Regex;

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Page {
    /// Its path in the project.
    pub name: String,
    text: String,
}

pub struct Block {
    /// What follows the opening fence: a language, and then words that no reader sees.
    pub label: Vec<String>,
    pub text: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Contents {
    rows: usize,
    list_items: usize,
    blocks: usize,
}

impl Page {
    pub fn read(name: &str) -> Self {
        let text = std::fs::read_to_string(project().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
        Self { name: name.to_owned(), text }
    }

    pub fn all() -> Vec<Self> {
        let is_ours =
            |name: &str| !name.starts_with('.') && !["target", "node_modules", "src", "fixtures"].contains(&name);
        walkdir::WalkDir::new(project())
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || is_ours(&entry.file_name().to_string_lossy()))
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
            .map(|path| Self::read(path.strip_prefix(project()).unwrap().to_str().unwrap()))
            .collect()
    }

    pub fn in_chinese(&self) -> Option<Self> {
        let name = format!("{}.zh-CN.md", self.name.strip_suffix(".md")?);
        project().join(&name).exists().then(|| Self::read(&name))
    }

    pub fn blocks(&self) -> Vec<Block> {
        let block = |found: regex::Captures| Block {
            label: found[1].split_whitespace().map(str::to_owned).collect(),
            text: found[2].to_owned(),
        };
        fence().captures_iter(&self.text).map(block).collect()
    }

    /// The page with each block cut down to its opening fence.
    fn prose(&self) -> String {
        fence().replace_all(&self.text, "```").into_owned()
    }

    /// Each heading, with what stands under it.
    pub fn outline(&self) -> Vec<(String, Contents)> {
        let list_item = Regex::new(r"^(-|\d+\.) ").unwrap();
        let mut sections: Vec<(String, Contents)> = Vec::new();
        for line in self.prose().lines() {
            if line.starts_with('#') {
                sections.push((line.trim_start_matches('#').trim().to_owned(), Contents::default()));
            } else if let Some((_, contents)) = sections.last_mut() {
                contents.rows += usize::from(line.starts_with('|'));
                contents.list_items += usize::from(list_item.is_match(line));
                contents.blocks += usize::from(line == "```");
            }
        }
        sections
    }

    /// As GitHub makes them, which numbers the repeats of a heading.
    fn anchors(&self) -> Vec<String> {
        let slug = |(heading, _): (String, Contents)| {
            heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        };
        let slugs: Vec<String> = self.outline().into_iter().map(slug).collect();
        let numbered = |(place, slug): (usize, &String)| match slugs[..place].iter().filter(|it| *it == slug).count() {
            0 => slug.clone(),
            repeats => format!("{slug}-{repeats}"),
        };
        slugs.iter().enumerate().map(numbered).collect()
    }

    /// The targets of its links and pictures, but for those on the web.
    pub fn links(&self) -> Vec<String> {
        let prose = Regex::new("`[^`\n]+`").unwrap().replace_all(&self.prose().replace("```", ""), "code").into_owned();
        let link = Regex::new(r#"\]\(([^)\s]+)\)|<img src="([^"]+)""#).unwrap();
        let targets = link.captures_iter(&prose).map(|found| found.extract::<1>().1[0].to_owned());
        targets.filter(|target| !target.contains("://")).collect()
    }

    pub fn broken_links(&self) -> Vec<String> {
        let resolves = |link: &str| {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let own = PathBuf::from(&self.name);
            let target = if file.is_empty() { own } else { own.with_file_name(file) };
            project().join(&target).exists()
                && (anchor.is_empty() || Self::read(target.to_str().unwrap()).anchors().iter().any(|it| it == anchor))
        };
        self.links().into_iter().filter(|link| !resolves(link)).map(|link| format!("{}: {link}", self.name)).collect()
    }
}

fn fence() -> Regex {
    Regex::new(r"(?ms)^ *```([^\n]*)\n(.*?)^ *```$").unwrap()
}
