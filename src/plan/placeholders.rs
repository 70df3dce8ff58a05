//! Putting values in place of the `{names}` in a command.

/// The placeholders whose values differ from game to game.
pub(super) const OF_GAME: [&str; 4] = ["seed", "game", "input", "scratch"];
const MOST_PADDING: usize = 30;

/// What the shell makes of a character, by the quotes around it.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Single,
    Double,
}

/// Puts the value of each name that `value_of` knows in place of `{name}`, or pads it with zeros for `{name:04}`.
/// Other braces stay, as scripts are full of them. In a text `for_shell`, a value is quoted so that it stays one word.
pub(crate) fn fill(text: &str, for_shell: bool, value_of: &dyn Fn(&str) -> Option<String>) -> String {
    let mut filled = String::new();
    // The quoting within each command substitution that is open, the innermost last.
    let mut levels = vec![Quoting::Bare];
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let quoting = *levels.last().expect("the outermost level stays");
        // To the shell, `${name}` is a variable of its own.
        let is_variable = for_shell && quoting != Quoting::Single && filled.ends_with('$');
        if let Some((value, after)) = placeholder(rest, value_of).filter(|_| !is_variable) {
            filled += &if for_shell { quote(&value, quoting) } else { value };
            rest = after;
            continue;
        }
        let mut length = letter.len_utf8();
        let depth = levels.len();
        match (quoting, letter) {
            _ if !for_shell || cfg!(windows) => {}
            (Quoting::Single, '\'') | (Quoting::Double, '"') => levels[depth - 1] = Quoting::Bare,
            (Quoting::Single, _) => {}
            (_, '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            (Quoting::Bare, '\'') => levels[depth - 1] = Quoting::Single,
            (Quoting::Bare, '"') => levels[depth - 1] = Quoting::Double,
            (_, '(') if quoting == Quoting::Bare || filled.ends_with('$') => levels.push(Quoting::Bare),
            (Quoting::Bare, ')') if depth > 1 => levels.truncate(depth - 1),
            _ => {}
        }
        filled += &rest[..length];
        rest = &rest[length..];
    }
    filled
}

/// Whether filling the text would use this name.
pub(super) fn uses(text: &str, for_shell: bool, name: &str) -> bool {
    fill(text, for_shell, &|other| (other == name).then(String::new)) != text
}

/// The value of the placeholder that a text starts with, and the text after it.
fn placeholder<'a>(text: &'a str, value_of: &dyn Fn(&str) -> Option<String>) -> Option<(String, &'a str)> {
    let (inside, after) = text.strip_prefix('{')?.split_once('}')?;
    let Some((name, width)) = inside.split_once(":0") else { return Some((value_of(inside)?, after)) };
    let width: usize = width.trim_end_matches('d').parse().ok().filter(|&width| width <= MOST_PADDING)?;
    Some((format!("{:0>width$}", value_of(name)?), after))
}

fn quote(value: &str, quoting: Quoting) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._/+-".contains(letter);
    let in_single_quotes = || value.replace('\'', "'\\''");
    match quoting {
        _ if !value.is_empty() && value.chars().all(is_plain) => value.to_owned(),
        _ if cfg!(windows) => format!("\"{}\"", value.replace('"', "\"\"")),
        Quoting::Bare => format!("'{}'", in_single_quotes()),
        Quoting::Single => in_single_quotes(),
        Quoting::Double => format!("\"'{}'\"", in_single_quotes()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn filled(text: &str, value: &str) -> String {
        fill(text, true, &|name| (name == "x").then(|| value.to_owned()))
    }

    #[test]
    fn only_known_names_are_filled_and_padded() {
        assert_eq!(filled("a {x} {x:04} {y} ${x} {{x}} {x", "7"), "a 7 0007 {y} ${x} {7} {x");
    }

    #[test]
    fn the_shell_reads_a_value_as_one_word_inside_any_quotes() {
        let value = "a  b'; echo \"$HOME\" `id` \\ *";
        for text in ["printf %s {x}", "printf %s '{x}'", "printf %s \"{x}\"", "printf %s \"$(printf %s {x})\""] {
            let output = std::process::Command::new("sh").args(["-c", &filled(text, value)]).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap(), value, "{text}");
        }
    }
}
