//! The values that the network has lately given. A search of several moves meets a fifth of its positions twice.

const SLOTS: usize = 4096;

/// Each value lies with its key, in the slot that the key picks. The default has no slots, and so remembers nothing.
#[derive(Clone, Default)]
pub(super) struct KnownValues(Vec<(u64, f32)>);

impl KnownValues {
    /// Forgets all values, and makes room for new ones.
    pub fn start_anew(&mut self) {
        self.0.clear();
        self.0.resize(SLOTS, (0, 0.0));
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<f32> {
        let &(known, value) = self.0.get(key as usize % SLOTS)?;
        (known == key).then_some(value)
    }

    #[inline(always)]
    pub fn insert(&mut self, key: u64, value: f32) {
        if let Some(slot) = self.0.get_mut(key as usize % SLOTS) {
            *slot = (key, value);
        }
    }
}
