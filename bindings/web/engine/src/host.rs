//! All that crosses between the module and its script. The tests of the npm package go through each function.

#![allow(unsafe_code)]

// SAFETY: a script can see nothing but numbers here. Those functions that are marked safe at most read the memory.
#[link(wasm_import_module = "script")]
unsafe extern "C" {
    /// Writes the request, of the lengths that `call` was given, from this address on.
    fn read_request(place: *mut u8);
    safe fn write_answer(text: *const u8, length: usize);
    safe fn show_progress(text: *const u8, length: usize) -> bool;
    /// Milliseconds since some moment.
    pub(crate) safe fn now() -> f64;
}

/// Answers a request, and tells whether it succeeded. If not, the answer is a message.
// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
extern "C" fn call(name_length: usize, body_length: usize) -> bool {
    let mut request = vec![0; name_length.saturating_add(body_length)];
    // SAFETY: the script writes as many bytes as it announced, which the vector has.
    unsafe { read_request(request.as_mut_ptr()) };
    let (name, body) = request.split_at(name_length);
    let answer = crate::answer(&String::from_utf8_lossy(name), body);
    let (Ok(text) | Err(text)) = &answer;
    write_answer(text.as_ptr(), text.len());
    answer.is_ok()
}

/// Tells the script of a search, and whether that may go on.
pub(crate) fn progress(json: &str) -> bool {
    show_progress(json.as_ptr(), json.len())
}
