//! Finds the project that each open file belongs to, and builds those that have changed.
//!
//! A file belongs to the nearest `.src` whose build reads it. Failing that it belongs to an open
//! file that includes it, or else it is a project of its own.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::project::Project;
use crate::settings::Settings;
use crate::sources::{Documents, Reads};
use crate::text::Text;

/// How many folders above a file, and below each of the editor's folders, are searched.
const SEARCH_DEPTH: usize = 4;
/// How many entries one search looks at.
const MAX_ENTRIES: usize = 20_000;
/// How many `.src` files are tried for one source.
const MAX_CANDIDATES: usize = 16;

/// All that the server has been told.
#[derive(Clone)]
pub struct Inputs {
    pub documents: Documents,
    pub settings: Arc<Settings>,
    /// Counts every change.
    pub revision: u64,
    /// Counts the changes after which there may be other `.src` files.
    pub layout: u64,
}

impl Inputs {
    pub fn texts(&self) -> HashMap<PathBuf, Arc<Text>> {
        self.documents.iter().map(|(path, open)| (path.clone(), open.text.clone())).collect()
    }
}

/// What was made of one revision of the inputs.
pub struct Workspace {
    pub inputs: Inputs,
    /// The project of each open file, by that file's identity.
    pub owners: BTreeMap<PathBuf, Arc<Project>>,
    /// What each project read, also if it was tried and owns nothing.
    reads: HashMap<PathBuf, Arc<Reads>>,
    /// The `.src` files around the open files.
    lists: Vec<PathBuf>,
}

impl Workspace {
    pub fn empty(inputs: Inputs) -> Workspace {
        Workspace { inputs, owners: BTreeMap::new(), reads: HashMap::new(), lists: Vec::new() }
    }

    pub fn refreshed(&self, inputs: Inputs) -> Workspace {
        let is_same = inputs.layout == self.inputs.layout;
        let lists = if is_same { self.lists.clone() } else { find_lists(&inputs) };
        let (texts, reads, built) = (inputs.texts(), HashMap::new(), HashMap::new());
        let mut builder = Builder { earlier: self, inputs: &inputs, texts, reads, built };
        let (mut owners, mut loose) = (BTreeMap::new(), Vec::new());
        for (identity, open) in inputs.documents.iter().filter(|(path, _)| path.is_absolute()) {
            let mut candidates = nearest(&lists, &open.path).into_iter();
            match candidates.find(|list| builder.reads(list).contains(identity)) {
                Some(list) => _ = owners.insert(identity.clone(), builder.project(list)),
                None => loose.push((identity, open.path.as_path())),
            }
        }
        loose.sort_by_cached_key(|(_, path)| Reverse(builder.reads(path).count()));
        for &(identity, path) in &loose {
            let includer = loose.iter().find(|(_, root)| builder.reads(root).contains(identity));
            owners.insert(identity.clone(), builder.project(includer.map_or(path, |it| it.1)));
        }
        for header in inputs.documents.keys().filter(|path| path.is_relative()) {
            let user = owners.values().find(|project| project.file(header).is_some()).cloned();
            owners.extend(user.map(|project| (header.clone(), project)));
        }
        let reads = builder.reads;
        Workspace { inputs, owners, reads, lists }
    }

    /// Each project that owns an open file, once.
    pub fn projects(&self) -> impl Iterator<Item = &Arc<Project>> {
        let by_root: BTreeMap<_, _> = self.owners.values().map(|it| (&it.root, it)).collect();
        by_root.into_values()
    }

    /// The `.src` files that may read a file.
    pub fn lists_near(&self, path: &Path) -> Vec<&Path> {
        nearest(&self.lists, path)
    }
}

/// Builds each project at most once, and not at all if what it read is as it was.
struct Builder<'a> {
    earlier: &'a Workspace,
    inputs: &'a Inputs,
    texts: HashMap<PathBuf, Arc<Text>>,
    reads: HashMap<PathBuf, Arc<Reads>>,
    built: HashMap<PathBuf, Arc<Project>>,
}

impl<'a> Builder<'a> {
    fn reads(&mut self, root: &Path) -> &Reads {
        if !self.reads.contains_key(root) {
            let has_settings = Arc::ptr_eq(&self.earlier.inputs.settings, &self.inputs.settings);
            let known = self.earlier.reads.get(root).filter(|_| has_settings);
            match known.filter(|reads| reads.are_current(&self.inputs.documents)) {
                Some(reads) => _ = self.reads.insert(root.to_owned(), reads.clone()),
                None => _ = self.build(root),
            }
        }
        &self.reads[root]
    }

    fn project(&mut self, root: &Path) -> Arc<Project> {
        self.reads(root);
        let known = self.built.get(root).or(self.earlier_project(root)).cloned();
        known.unwrap_or_else(|| self.build(root))
    }

    fn earlier_project(&self, root: &Path) -> Option<&'a Arc<Project>> {
        self.earlier.owners.values().find(|project| project.root == root)
    }

    fn build(&mut self, root: &Path) -> Arc<Project> {
        let earlier = self.earlier_project(root).map(Arc::as_ref);
        let (project, reads) = Project::build(root, &self.texts, &self.inputs.settings, earlier);
        let project = Arc::new(project);
        self.reads.insert(root.to_owned(), Arc::new(reads));
        self.built.insert(root.to_owned(), project.clone());
        project
    }
}

pub fn is_list(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("src"))
}

fn find_lists(inputs: &Inputs) -> Vec<PathBuf> {
    let open = || inputs.documents.values().map(|open| &open.path);
    let above = open().flat_map(|path| path.ancestors().skip(1).take(SEARCH_DEPTH));
    let mut searches: BTreeMap<_, _> = above.map(|folder| (folder, 1)).collect();
    searches.extend(inputs.settings.folders.iter().map(|folder| (folder.as_path(), SEARCH_DEPTH)));
    let found = searches.into_iter().flat_map(|(folder, depth)| {
        let entries = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
        let shown = entries.filter_entry(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
        shown.take(MAX_ENTRIES).flatten().map(walkdir::DirEntry::into_path)
    });
    let mut lists: Vec<_> = found.chain(open().cloned()).filter(|path| is_list(path)).collect();
    lists.sort();
    lists.dedup();
    lists
}

/// The lists to try for a file: by the folders they share with it, and then `progs.src` first.
fn nearest<'a>(lists: &'a [PathBuf], file: &Path) -> Vec<&'a Path> {
    let mut lists: Vec<_> = lists.iter().map(PathBuf::as_path).collect();
    lists.sort_by_cached_key(|list| {
        let shared = list.components().zip(file.components()).take_while(|(a, b)| a == b).count();
        let is_usual = list.file_name().is_some_and(|name| name.eq_ignore_ascii_case("progs.src"));
        (Reverse(shared), list.components().count(), !is_usual)
    });
    lists.truncate(MAX_CANDIDATES);
    lists
}
