//! Keeps the path of the user's home folder out of what is meant to be sent on.

use std::path::{Path, PathBuf};

use super::fs::{path_word, shell_word};

/// Writes `~` wherever a text or a page has the home folder's path.
pub(crate) fn without_home(text: &str) -> String {
    let mut text = text.to_owned();
    for home in homes() {
        let home = home.to_string_lossy();
        let in_html = maud::html! { (home) }.into_string();
        // TOML doubles the backslashes of Windows, and many programs there turn them into slashes.
        for spelling in [&*home, &in_html, &home.replace('\\', r"\\"), &home.replace('\\', "/")] {
            text = abbreviate(&text, spelling);
        }
    }
    text
}

/// Like `without_home`, for a program's output, which need not be UTF-8.
pub(crate) fn bytes_without_home(bytes: &[u8]) -> Vec<u8> {
    bytes.utf8_chunks().flat_map(|chunk| [without_home(chunk.valid()).as_bytes(), chunk.invalid()].concat()).collect()
}

/// Like `path_word`, with `~` for the home folder. It stands outside any quotes, where a shell expands it.
pub(crate) fn path_word_from_home(path: &Path) -> String {
    match homes().iter().find_map(|home| path.strip_prefix(home).ok()) {
        Some(rest) => format!("~/{}", shell_word(rest)),
        None => path_word(path),
    }
}

/// The home folder with its links resolved, and as the system names it. A container's may be the root, which is no secret.
fn homes() -> Vec<PathBuf> {
    let Some(home) = dirs::home_dir() else { return Vec::new() };
    let homes = home.canonicalize().into_iter().chain([home.components().collect()]);
    homes.filter(|home| home.is_absolute() && home.parent().is_some()).collect()
}

/// Replaces `home` where it is the start of a path, and so neither in `/mnt/home/ann` nor in `/home/anna`.
fn abbreviate(text: &str, home: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "_-+.".contains(c);
    let mut shown = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(home) {
        let before = &text[..start];
        let after = &text[start + home.len()..];
        let lead = &before[before.trim_end_matches(|c| is_in_name(c) || c == '/').len()..];
        // A path may follow a flag such as `-I`, or `file://`.
        let starts_path = lead.is_empty() || lead == "//" || (lead.starts_with('-') && !lead.contains('/'));
        // A home such as `/code` also occurs in the closing tags of a page.
        let is_tag = before.ends_with('<') && after.starts_with('>');
        let ends_name = !after.trim_start_matches('.').starts_with(is_in_name);
        if starts_path && ends_name && !is_tag {
            shown += &text[copied..start];
            shown.push('~');
            copied = start + home.len();
        }
    }
    shown + &text[copied..]
}
