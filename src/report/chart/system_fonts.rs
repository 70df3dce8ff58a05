//! The system's fonts, for characters that the compiled-in one lacks. They are listed when first needed.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use ab_glyph::{Font, FontRef};
use fontdb::{Database, FaceInfo, ID, Style, Weight};

pub(super) type Face = &'static FontRef<'static>;

struct SystemFonts {
    database: Database,
    /// The fonts in the order to try them: upright ones of normal weight first.
    order: Vec<ID>,
    /// The fonts that have been read into memory, with `None` for one that could not be read.
    loaded: HashMap<ID, Option<Face>>,
    /// The font for each character that has been looked up, with `None` if no font draws it.
    chosen: HashMap<char, Option<Face>>,
}

/// An installed font that can draw the character.
pub(super) fn face_with(c: char) -> Option<Face> {
    static FONTS: LazyLock<Mutex<SystemFonts>> = LazyLock::new(|| Mutex::new(SystemFonts::list()));
    let mut fonts = FONTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&face) = fonts.chosen.get(&c) {
        return face;
    }
    let face = fonts.search(c);
    fonts.chosen.insert(c, face);
    face
}

impl SystemFonts {
    /// Scans the installed fonts, and puts them in the order to try them.
    fn list() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        let mut faces: Vec<&FaceInfo> = database.faces().collect();
        faces.sort_by_key(|face| {
            (face.style != Style::Normal, face.weight.0.abs_diff(Weight::NORMAL.0), &face.post_script_name)
        });
        let order = faces.iter().map(|face| face.id).collect();
        Self { database, order, loaded: HashMap::new(), chosen: HashMap::new() }
    }

    fn search(&mut self, c: char) -> Option<Face> {
        // A font of coloured pictures has glyphs without outlines.
        let draws = |face: FontRef| face.glyph_id(c).0 != 0 && face.outline(face.glyph_id(c)).is_some();
        let has_it = |bytes: &[u8], index| FontRef::try_from_slice_and_index(bytes, index).is_ok_and(draws);
        let id = *self.order.iter().find(|&&id| self.database.with_face_data(id, has_it) == Some(true))?;
        // The font is leaked on purpose: once loaded, it stays in memory until the process ends.
        let keep = |bytes: &[u8], index| FontRef::try_from_slice_and_index(bytes.to_vec().leak(), index).ok();
        *self.loaded.entry(id).or_insert_with(|| Some(Box::leak(Box::new(self.database.with_face_data(id, keep)??))))
    }
}
