<?xml version="1.0" ?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<Document doc_id="3" doc_name="3_sample" lang="es">
<token number="0" sentence="0" t_id="1">El</token>
<token number="1" sentence="0" t_id="2">muelle</token>
<token number="2" sentence="0" t_id="3">no</token>
<token number="3" sentence="0" t_id="4">abrirá</token>
<Markables>
<EVENT_MENTION m_id="1" polarity="NEG" certainty="CERTAIN" time="FUTURE" special_cases="NONE"><token_anchor t_id="4"/></EVENT_MENTION>
<EVENT m_id="90" class="OTHER"/>
</Markables>
<Relations>
<REFERS_TO r_id="1"><source m_id="1"/><target m_id="90"/></REFERS_TO>
</Relations>
</Document>
