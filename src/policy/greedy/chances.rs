//! The parameters of `greedy`.

#[derive(Clone, Copy)]
pub(super) struct Chances {
    /// The chance of the edit coin when no slides lead to the finish.
    pub edit: f64,
    /// The chance of a wholly random query.
    pub explore: f64,
}
