//! Reads a git repository. Nothing here writes to it, to its index or to its work tree.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::support::error::{Error, Result};
use crate::support::{paths, text};

/// What the user may have switched on that would write to `.git`, run their programs, or leave
/// files out.
const SETTINGS: [&str; 6] = [
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.hooksPath=/dev/null",
    "index.sparse=false",
    "submodule.recurse=false",
];

/// A git hook runs with these set, to paths that hold only in its own folder.
const INHERITED: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// A commit's full hash.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Commit(pub String);

#[derive(Clone)]
pub struct Repository {
    /// The top of the work tree.
    pub root: PathBuf,
    git_folder: PathBuf,
}

/// One entry of a commit's tree.
pub enum Entry {
    File(PathBuf),
    Submodule(PathBuf, Commit),
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).stdin(Stdio::null());
    INHERITED.iter().for_each(|variable| _ = git.env_remove(variable));
    git.env("GIT_OPTIONAL_LOCKS", "0");
    git
}

/// What the command prints, without its last line break.
fn output(git: &mut Command) -> Result<String> {
    let output = git.output().map_err(|cause| {
        Error::new(format!("cannot run git: {cause}")).help("install git, and put it on PATH")
    })?;
    let said = |bytes| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
    match output.status.success() {
        true => Ok(said(&output.stdout)),
        false => Err(Error::new("git failed").note(said(&output.stderr))),
    }
}

impl Repository {
    /// The repository that holds `folder`.
    pub fn around(folder: &Path) -> Result<Self> {
        let ask = |question| output(git().args(["rev-parse", question]).current_dir(folder));
        let git_folder = ask("--absolute-git-dir").map_err(|error| {
            error.help("a revision needs a git repository; without one, use `--baseline`")
        })?;
        let root = paths::tidy(&folder.join(ask("--show-cdup")?));
        Ok(Self { root, git_folder: git_folder.into() })
    }

    /// The submodule at `path`, unless it was never cloned.
    pub fn submodule(&self, path: &Path) -> Option<Self> {
        let root = self.root.join(path);
        let in_place = root.join(".git").exists().then(|| Self::around(&root).ok()).flatten();
        let git_folder = self.git_folder.join("modules").join(path);
        in_place.or(git_folder.is_dir().then_some(Self { root, git_folder }))
    }

    fn command(&self, work_tree: &Path) -> Command {
        let mut git = git();
        git.arg("--git-dir").arg(&self.git_folder).arg("--work-tree").arg(work_tree);
        git.current_dir(work_tree);
        git
    }

    fn ask(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
        // A submodule that has since been removed has no work tree.
        output(self.command(&self.git_folder).args(arguments))
    }

    pub fn resolve(&self, revision: &str) -> Result<Commit> {
        let wanted = format!("{revision}^{{commit}}");
        let found = self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted]);
        found.map(Commit).map_err(|_| {
            let (name, root) = (text::printable(revision), self.root.display());
            let error = Error::new(format!("the repository `{root}` has no revision `{name}`"));
            self.if_shallow(error, "name a commit, branch or tag; `git fetch` gets the remote's")
        })
    }

    /// Adds the remedy for a shallow clone or, if this is none, the `other`.
    fn if_shallow(&self, error: Error, other: &str) -> Error {
        match self.ask(&["rev-parse", "--is-shallow-repository"]).as_deref() {
            Ok("true") => error.note("this is a shallow clone, which lacks older commits").help(
                "run `git fetch --unshallow`; on GitHub, give actions/checkout `fetch-depth: 0`",
            ),
            _ => error.help(other),
        }
    }

    pub fn require_ancestor(&self, older: &Commit, newer: &Commit) -> Result<()> {
        self.ask(&["merge-base", "--is-ancestor", &older.0, &newer.0]).map(drop).map_err(|_| {
            let error = Error::new("the good revision is not an ancestor of the bad one");
            self.if_shallow(error, "`git merge-base` names the last commit that the two share")
        })
    }

    /// The commits that lead to `bad` and to none of the `good`. Those that split them most evenly
    /// come first.
    pub fn suspects(&self, bad: &Commit, good: &[Commit]) -> Result<Vec<Commit>> {
        let mut arguments = ["rev-list", "--bisect-all", &bad.0].map(str::to_owned).to_vec();
        arguments.extend(good.iter().map(|commit| format!("^{}", commit.0)));
        arguments.push("--".to_owned());
        let listed = self.ask(&arguments)?;
        Ok(listed.lines().filter_map(|line| Some(Commit(line.split(' ').next()?.into()))).collect())
    }

    /// The first line of a commit's message.
    pub fn subject(&self, commit: &Commit) -> Result<String> {
        self.ask(&["log", "-1", "--no-show-signature", "--format=%s", &commit.0, "--"])
    }

    pub fn entries(&self, commit: &Commit) -> Result<Vec<Entry>> {
        let listed = self.ask(&["ls-tree", "-r", "-z", "--full-tree", &commit.0])?;
        let entry = |line: &str| {
            let (facts, path) = line.split_once('\t')?;
            Some(match facts.split(' ').collect::<Vec<_>>()[..] {
                [_, "commit", hash] => Entry::Submodule(path.into(), Commit(hash.to_owned())),
                _ => Entry::File(path.into()),
            })
        };
        Ok(listed.split('\0').filter_map(entry).collect())
    }

    /// Makes `folder` hold the commit's files. `index` remembers what it held, so that files which
    /// are already right keep their times, and Cargo does not rebuild them.
    pub fn export(&self, commit: &Commit, folder: &Path, index: &Path) -> Result<()> {
        let mut git = self.command(folder);
        output(git.env("GIT_INDEX_FILE", index).args(["read-tree", "--reset", "-u", &commit.0]))
            .map(drop)
    }
}
