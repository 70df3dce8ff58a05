//! Keeps the paths of home folders out of what is meant to be sent on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::fs::{path_word, shell_word};

/// Where systems usually keep their users' homes. A place that ends another comes after it.
const USUAL_PLACES: [&str; 5] = [r"C:\\Users\\", r"C:\Users\", "C:/Users/", "/Users/", "/home/"];

/// Writes `~` wherever a text or a page has the path of the user's home, or of anyone's in a usual place. The latter
/// are there if the run folder was sent by someone else.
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
    for place in USUAL_PLACES {
        for home in homes_in(&text, place) {
            text = abbreviate(&text, &home);
        }
    }
    text
}

/// The folders directly in `place` that a text names, each before any whose name is the start of its own.
fn homes_in(text: &str, place: &str) -> Vec<String> {
    let home = |rest: &str| {
        let mut name = rest.split(|c| !is_in_name(c)).next().unwrap_or_default().trim_end_matches('.');
        // On Windows a name may have spaces, which only the next separator tells from those after the path.
        let with_spaces = rest.split(|c| !is_in_name(c) && c != ' ').next().unwrap_or_default();
        if place.starts_with("C:") && !with_spaces.ends_with(' ') && rest[with_spaces.len()..].starts_with(['\\', '/'])
        {
            name = with_spaces;
        }
        (!name.is_empty()).then(|| format!("{place}{name}"))
    };
    BTreeSet::from_iter(text.split(place).skip(1).filter_map(home)).into_iter().rev().collect()
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_-+.".contains(c)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_homes_of_other_users_are_hidden_too() {
        for (text, shown) in [
            ("sh /home/ann/bot.sh -I/home/anna.b/lib in /Users/bo.", "sh ~/bot.sh -I~/lib in ~."),
            (r#"["C:\\Users\\Ann Lee\\bot.exe", 'C:\Users\bo\x', C:/Users/cy]"#, r#"["~\\bot.exe", '~\x', ~]"#),
            (
                "/mnt/home/ann, https://example.org/home/ann and /home/",
                "/mnt/home/ann, https://example.org/home/ann and /home/",
            ),
        ] {
            assert_eq!(without_home(text), shown);
        }
    }
}
