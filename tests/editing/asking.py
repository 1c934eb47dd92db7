"""The editing requests, in terms of a buffer's text. A place is named as in `Buffer.at`."""

import os

from lsprotocol import types
from pygls.uris import to_fs_path

from tests.server.editor import Buffer


async def completions(buffer, place, trigger=None):
    """The items by label, in the server's order."""
    context = trigger and types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, trigger)
    params = types.CompletionParams(buffer.identifier, buffer.at(place), context=context)
    found = await buffer.editor.client.text_document_completion_async(params)
    return {item.label: item for item in found.items} if found else {}


async def signature(buffer, place):
    """The active signature's label and the active parameter's text."""
    params = types.SignatureHelpParams(buffer.identifier, buffer.at(place))
    found = await buffer.editor.client.text_document_signature_help_async(params)
    if found is None:
        return None
    active = found.signatures[found.active_signature]
    marked = active.parameters[active.active_parameter].label
    return active.label, marked if isinstance(marked, str) else active.label[marked[0] : marked[1]]


async def definition(buffer, place):
    params = types.DefinitionParams(buffer.identifier, buffer.at(place))
    return lines_of(buffer.editor, await buffer.editor.client.text_document_definition_async(params))


async def references(buffer, place, *, with_declarations=True):
    context = types.ReferenceContext(with_declarations)
    params = types.ReferenceParams(context=context, text_document=buffer.identifier, position=buffer.at(place))
    return lines_of(buffer.editor, await buffer.editor.client.text_document_references_async(params))


async def rename(buffer, place, name):
    params = types.RenameParams(buffer.identifier, buffer.at(place), name)
    buffer.editor.apply(await buffer.editor.client.text_document_rename_async(params))


async def tokens(buffer):
    """Each as its text, its type and its modifiers."""
    legend = buffer.editor.initialized.capabilities.semantic_tokens_provider.legend
    params = types.SemanticTokensParams(buffer.identifier)
    data = (await buffer.editor.client.text_document_semantic_tokens_full_async(params)).data
    found, line, column = [], 0, 0
    for index in range(0, len(data), 5):
        down, right, length, kind, bits = data[index : index + 5]
        line, column = line + down, right if down else column + right
        text = buffer.marked(types.Range(types.Position(line, column), types.Position(line, column + length)))
        modifiers = [name for bit, name in enumerate(legend.token_modifiers) if bits >> bit & 1]
        found.append((text, legend.token_types[kind], *modifiers))
    return found


def lines_of(editor, locations):
    """`file:line:text` for each."""
    described = []
    for location in locations or ():
        path = to_fs_path(location.uri)
        buffer = editor.buffers.get(location.uri) or Buffer(editor, location.uri, text_of(editor, path))
        described.append(f"{os.path.basename(path)}:{location.range.start.line + 1}:{buffer.marked(location.range)}")
    return described


def text_of(editor, name):
    path = editor.folder / name
    buffer = editor.buffers.get(path.as_uri())
    return buffer.text if buffer else path.read_bytes().decode()
