// Prints the introspection query that GraphiQL sends, with every option that the server supports.
import { getIntrospectionQuery } from "graphql";

console.log(getIntrospectionQuery({ specifiedByUrl: true, directiveIsRepeatable: true, inputValueDeprecation: true }));
