//! Noticing changes on disk. Folders are watched one by one, so ignored build output costs nothing.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::task::Waker;
use std::thread;

use ignore::WalkBuilder;
use notify::event::{EventKind, ModifyKind};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::paths::Repo;

enum Order {
    Folder(PathBuf),
    /// Every folder below it that Git does not ignore.
    Tree(PathBuf),
    Appeared(PathBuf),
}

/// Starts its threads on first use: a workspace of shells needs none.
pub struct Watcher {
    changed: Waker,
    orders: OnceCell<Sender<Order>>,
}

impl Watcher {
    pub fn new(changed: Waker) -> Self {
        Self { changed, orders: OnceCell::new() }
    }

    pub fn watch_folder(&self, folder: &Path) {
        self.order(Order::Folder(folder.to_owned()));
    }

    /// Covers all that can change Git's answers about `folder`.
    pub fn watch_repo(&self, repo: &Repo, folder: &Path) {
        self.watch_folder(&repo.git_dir);
        self.order(Order::Tree(folder.to_owned()));
    }

    fn order(&self, order: Order) {
        let start = || {
            let (sender, receiver) = mpsc::channel();
            let (own_orders, changed) = (sender.clone(), self.changed.clone());
            thread::spawn(move || serve(receiver, own_orders, changed));
            sender
        };
        // Without a watcher, panes still refresh whenever they are focused or read.
        self.orders.get_or_init(start).send(order).ok();
    }
}

fn serve(orders: Receiver<Order>, own_orders: Sender<Order>, changed: Waker) -> notify::Result<()> {
    let on_change = changed.clone();
    let handle = move |event: notify::Result<notify::Event>| {
        let Ok(event) = event else { return };
        if matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_))) {
            for folder in event.paths.into_iter().filter(|path| path.is_dir()) {
                own_orders.send(Order::Appeared(folder)).ok();
            }
        }
        on_change.wake_by_ref();
    };
    // The default mask would report our own reads.
    let mut watcher =
        RecommendedWatcher::new(handle, Config::default().with_event_kinds(EventKindMask::CORE))?;
    let mut trees: Vec<PathBuf> = Vec::new();
    let mut folders = std::collections::HashSet::new();
    for order in orders {
        let in_a_tree = |folder: &Path| trees.iter().any(|tree| folder.starts_with(tree));
        let (start, wanted) = match order {
            Order::Folder(folder) => {
                // Watching again covers a folder that was removed and made anew.
                if watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok() && folders.insert(folder) {
                    changed.wake_by_ref();
                }
                continue;
            }
            Order::Tree(folder) if !in_a_tree(&folder) => {
                trees.push(folder.clone());
                (folder.clone(), folder)
            }
            // A walk does not ask whether its own starting point is ignored.
            Order::Appeared(folder) if in_a_tree(&folder) => {
                (folder.parent().unwrap_or(&folder).to_owned(), folder)
            }
            _ => continue,
        };
        let is_wanted = move |entry: &ignore::DirEntry| {
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && entry.file_name() != ".git"
                && entry.path().starts_with(&wanted)
        };
        for entry in
            WalkBuilder::new(start).hidden(false).ignore(false).filter_entry(is_wanted).build().flatten()
        {
            watcher.watch(entry.path(), RecursiveMode::NonRecursive).ok();
        }
        // Something may have changed before its watch was in place.
        changed.wake_by_ref();
    }
    Ok(())
}
