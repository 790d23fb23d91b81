//! The words with which people ask, and which say nothing about what they ask for.

use crate::Lexicon;

static ASKING: Lexicon = Lexicon::new(
    "ahora busca buscame buscar consulta consultar dame dar darme das decime \
     decir decirme dice dices dime ensename favor gustaria hace hacer lista listame listar mostra \
     mostrame mostrar muestra muestrame necesito obten obtener pasame pasas podes podria podrias \
     porfa porfavor puede puedes puedo queria quiero quisiera sabe saber sabes tenemos tenes tengo \
     tiene tienen tienes traeme ver \
     find get give just know let like list look need now please see show tell up want wish",
);
/// These may still tell one capability from another, but never one entity from another.
static GENERIC: Lexicon = Lexicon::new(
    "view fetch lookup search check all available current item data result row record detail \
     info information again also too ok okay yes great many much same pls plz thx \
     listado obtene da mostrarme decis pasar pasa pasarme traer trae conocer \
     todo toda disponible actual dato resultado detalle informacion bien bueno dale vale \
     entonces mismo misma",
);

/// Whether the word only says that something is wanted.
pub fn is_asking(word: &str) -> bool {
    ASKING.has_exactly(word)
}

/// Whether the word could be in a request about anything.
pub fn is_generic(word: &str) -> bool {
    ASKING.has(word) || GENERIC.has(word)
}
