"""The parameters of the call that is being written."""

from lsprotocol import types

from cl_lsp.analysis.editing.signatures import Overload, call_at
from cl_lsp.server.features.editing.indexes import indexes_of
from cl_lsp.server.language_server import Server

_SUPPORT = "text_document.signature_help.signature_information"


def register(server: Server) -> None:
    indexes = indexes_of(server)

    @server.feature(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(["(", ","], [")"]))
    async def signature_help(params: types.SignatureHelpParams) -> types.SignatureHelp | None:
        reading = await indexes.prompt(server.documents.get(params.text_document.uri))
        call = call_at(reading.view, reading.offset(params.position), reading.sources) if reading else None
        if call is None:
            return None
        takes_offsets = bool(server.client.capability(f"{_SUPPORT}.parameter_information.label_offset_support"))
        fitting = call.signatures[call.fitting]
        argument = min(call.argument, len(fitting.parameters) - 1) if fitting.takes(call.argument) else call.argument
        return types.SignatureHelp(
            [_information(signature, takes_offsets) for signature in call.signatures], call.fitting, argument
        )


def _information(signature: Overload, takes_offsets: bool) -> types.SignatureInformation:
    """Editors find a parameter's text by searching the label, so offsets are given where that would go wrong."""
    label, parameters = signature.label, []
    position = max(0, label.find(f"({', '.join(signature.parameters)})"))
    for parameter in signature.parameters:
        start = label.find(parameter, position)
        position = start + len(parameter)
        needs_offsets = takes_offsets and label.isascii() and label.find(parameter) != start
        parameters.append(types.ParameterInformation((start, position) if needs_offsets else parameter))
    return types.SignatureInformation(label, signature.description or None, parameters)
